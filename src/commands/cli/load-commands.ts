import type { AddCommand } from './command.ts';

/** Each command's file, by the names of the commands that it adds. They load lazily, to keep start-up fast. */
const COMMANDS: Record<string, () => Promise<AddCommand>> = {
  status: async () => (await import('./status.ts')).addStatusCommand,
  doctor: async () => (await import('./doctor.ts')).addDoctorCommand,
  explain: async () => (await import('./explain.ts')).addExplainCommand,
  init: async () => (await import('./init.ts')).addInitCommand,
  branch: async () => (await import('./branch.ts')).addBranchCommand,
  spec: async () => (await import('./spec.ts')).addSpecCommand,
  tasks: async () => (await import('./tasks.ts')).addTasksCommand,
  verify: async () => (await import('./verify.ts')).addVerifyCommand,
  prove: async () => (await import('./prove.ts')).addProveCommand,
  ci: async () => (await import('./ci.ts')).addCiCommand,
  'git-hook': async () => (await import('./git-hook.ts')).addGitHookCommand,
  restore: async () => (await import('./restore.ts')).addRestoreCommand,
  undo: async () => (await import('./undo.ts')).addUndoCommand,
  workflow: async () => (await import('./workflow.ts')).addWorkflowCommand,
  loop: async () => (await import('./loop.ts')).addLoopCommand,
  session: async () => (await import('./session.ts')).addSessionCommand,
  module: async () => (await import('./module.ts')).addModuleCommand,
  selftest: async () => (await import('./selftest.ts')).addSelftestCommand,
  fleet: async () => (await import('./fleet.ts')).addFleetCommand,
  'log stats': async () => (await import('./log.ts')).addLogCommands,
  prune: async () => (await import('./prune.ts')).addPruneCommand,
  report: async () => (await import('./report.ts')).addReportCommand,
  replay: async () => (await import('./replay.ts')).addReplayCommand,
  'approve reject waive off on trust': async () => (await import('./human-only.ts')).addHumanOnlyCommands,
  accept: async () => (await import('./accept.ts')).addAcceptCommand,
  'no-test': async () => (await import('./no-test.ts')).addNoTestCommand,
  install: async () => (await import('./install.ts')).addInstallCommand,
  uninstall: async () => (await import('./uninstall.ts')).addUninstallCommand,
};

/** `buildProgram` handles these, so no command's file has to be loaded. */
const NEED_NO_COMMAND = ['-V', '--version', 'completion'];

/** Loads only the command that is named, or all of them for help and for an unknown name. */
export async function loadCommands(name = ''): Promise<AddCommand> {
  if (NEED_NO_COMMAND.includes(name)) return () => {};
  const named = Object.entries(COMMANDS).find(([names]) => names.split(' ').includes(name));
  const adders = await Promise.all((named ? [named[1]] : Object.values(COMMANDS)).map((load) => load()));
  return (program, cli) => {
    for (const add of adders) add(program, cli);
  };
}

export const PROGRAMS = {
  strut: { description: 'Holds Claude Code to spec → test → code → review → PR.', load: loadCommands },
  'strut-workflow': {
    description: 'Runs a YAML workflow, one step at a time.',
    load: async () => (await import('./workflow.ts')).addWorkflowSubcommands,
  },
};

export type ProgramName = keyof typeof PROGRAMS;
