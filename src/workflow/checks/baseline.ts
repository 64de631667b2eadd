// Runs checks on the branch's base, so that new failures can be distinguished from those that were already there.

import type { CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../shared/files.ts';
import { type CheckRunRecord, CheckRunStore, type CommandRun, hashCommands, worstOutcome } from './check-run-store.ts';
import { type CheckableCode, loadCheckableCode } from './checkable-code.ts';
import { withIsolatedCopy } from './copy/isolated-copy.ts';
import { dependencyBinDirs } from './environment.ts';
import type { CheckCommand } from './find-commands.ts';
import { type ProgressOptions, runCheckCommands } from './run-commands.ts';

export interface BaselineOptions extends ProgressOptions {
  /** Run the base's checks again, even if a result for them is recorded. */
  force?: boolean;
}

/** The verbs whose commands run tests. */
export const isTestVerb = (verb: CheckKind): boolean => verb === 'test' || verb === 'e2e';

/** The code where the branch forked from a protected branch. Undefined outside git, or if there is no such commit. */
export async function loadBaseCode(project: Project): Promise<CheckableCode | undefined> {
  const commit = await project.checkout?.base();
  return commit ? loadCheckableCode(project, commit) : undefined;
}

/** A recorded failure is not reused if a missing tool caused it, or if dependencies have been installed since. */
function isReusable({ root }: Project, { outcome, time, runs }: CheckRunRecord): boolean {
  if (outcome === 'passed') return true;
  if (outcome === 'stale' || runs.some((run) => run.outcome === 'cannot-run')) return false;
  const binDirs = runs.flatMap(({ folder }) => dependencyBinDirs(root, folder));
  return binDirs.every((dir) => (statOf(dir)?.ctimeMs ?? 0) <= time);
}

/** Runs `commands` in a copy of the base, or returns their recorded results for that code. */
export async function runBaseline(
  project: Project,
  base: CheckableCode,
  verb: CheckKind,
  commands: CheckCommand[],
  { force, signal, onOutput }: BaselineOptions,
): Promise<CommandRun[]> {
  // Skip the commands of sub-projects that the branch adds, as the base does not have their folders.
  const paths = [...base.version.files.keys()];
  const hasFolder = (folder: string) => folder === '.' || paths.some((path) => path.startsWith(`${folder}/`));
  const present = commands.filter(({ folder }) => hasFolder(folder));
  if (!present.length) return [];
  const key = { codeHash: base.version.hash(), commandsHash: hashCommands(present) };
  const store = new CheckRunStore(project);
  for (const kind of force ? [] : (['baseline', verb] as const)) {
    const recorded = await store.latest({ verb: kind, ...key, withTests: true });
    if (recorded && isReusable(project, recorded)) return recorded.runs;
  }
  onOutput?.(`Running the ${verb} check on a copy of the base, to see what fails there.\n`);
  const runs = await withIsolatedCopy(project, { commit: base.version.commit }, (copy) =>
    runCheckCommands(project, present, { signal, copy, readsTests: isTestVerb(verb) }),
  );
  await store.record({ verb: 'baseline', outcome: worstOutcome(runs), ...key, runs }, signal);
  return runs;
}

type CommandKey = Pick<CheckCommand, 'folder' | 'command'>;

/** The entry that has the same command line and folder. */
export const findSameCommand = <T extends CommandKey>(list: T[], { folder, command }: CommandKey): T | undefined =>
  list.find((it) => it.folder === folder && it.command === command);
