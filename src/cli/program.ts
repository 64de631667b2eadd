import { addBranch } from './branch.ts';
import type { AddCommand } from './command.ts';
import { addExplain } from './explain.ts';
import { addFleet } from './fleet.ts';
import { addInit } from './init.ts';
import { addInstall } from './install.ts';
import { addLog } from './log.ts';
import { addPersonCommands } from './person.ts';
import { addRestore } from './restore.ts';
import { addSpec } from './spec.ts';
import { addStatus } from './status.ts';
import { addTasks } from './tasks.ts';
import { addUninstall } from './uninstall.ts';
import { addVerify } from './verify.ts';
import { addWorkflowCommands } from './workflow.ts';

const addWorkflow: AddCommand = (program, cli) =>
  addWorkflowCommands(program.command('workflow').description('run a YAML workflow; the same as strut-workflow'), cli);

/** In the order that `--help` lists them. */
const COMMANDS: AddCommand[] = [
  addStatus,
  addExplain,
  addInit,
  addBranch,
  addSpec,
  addTasks,
  addVerify,
  addRestore,
  addWorkflow,
  addFleet,
  addLog,
  addPersonCommands,
  addInstall,
  addUninstall,
];

export const addStrutCommands: AddCommand = (program, cli) => {
  for (const add of COMMANDS) add(program, cli);
};
