import type { AddCommand } from './command.ts';

/** Each file, by the names of the commands that it adds, in the order that `--help` lists them. */
const COMMANDS: Record<string, () => Promise<AddCommand>> = {
  status: async () => (await import('./status.ts')).addStatus,
  doctor: async () => (await import('./doctor.ts')).addDoctor,
  explain: async () => (await import('./explain.ts')).addExplain,
  init: async () => (await import('./init.ts')).addInit,
  branch: async () => (await import('./branch.ts')).addBranch,
  spec: async () => (await import('./spec.ts')).addSpec,
  tasks: async () => (await import('./tasks.ts')).addTasks,
  verify: async () => (await import('./verify.ts')).addVerify,
  ci: async () => (await import('./ci.ts')).addCi,
  'git-hook': async () => (await import('./git-hook.ts')).addGitHook,
  restore: async () => (await import('./restore.ts')).addRestore,
  workflow: async () => (await import('./workflow.ts')).addWorkflow,
  loop: async () => (await import('./loop.ts')).addLoop,
  module: async () => (await import('./module.ts')).addModule,
  selftest: async () => (await import('./selftest.ts')).addSelftest,
  fleet: async () => (await import('./fleet.ts')).addFleet,
  'log stats': async () => (await import('./log.ts')).addLog,
  prune: async () => (await import('./prune.ts')).addPrune,
  report: async () => (await import('./report.ts')).addReport,
  replay: async () => (await import('./replay.ts')).addReplay,
  'approve reject waive off on trust': async () => (await import('./person.ts')).addPersonCommands,
  install: async () => (await import('./install.ts')).addInstall,
  uninstall: async () => (await import('./uninstall.ts')).addUninstall,
};

/** These are answered by what both programs share. */
const NEED_NO_COMMAND = ['-V', '--version', 'completion'];

/** Loads only the command that is named, or all of them for help and for a name that is none. */
export async function strutCommands(name = ''): Promise<AddCommand> {
  if (NEED_NO_COMMAND.includes(name)) return () => {};
  const named = Object.entries(COMMANDS).find(([names]) => names.split(' ').includes(name));
  const adders = await Promise.all((named ? [named[1]] : Object.values(COMMANDS)).map((load) => load()));
  return (program, cli) => {
    for (const add of adders) add(program, cli);
  };
}
