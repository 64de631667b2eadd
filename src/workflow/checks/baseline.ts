// How the checks do on the branch's base, so that a failure can be told from one that was there before.

import type { CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../shared/files.ts';
import { type CheckRunRecord, CheckRunStore, type CommandRun, hashCommands, worstOutcome } from './check-run-store.ts';
import { type CheckableCode, loadCheckableCode } from './checkable-code.ts';
import { withIsolatedCopy } from './copy/isolated-copy.ts';
import { dependencyBinDirs } from './environment.ts';
import type { CheckCommand } from './find-commands.ts';
import { recordCheckRun } from './record-check-run.ts';
import { type ProgressOptions, runCheckCommands } from './run-commands.ts';

export interface BaselineOptions extends ProgressOptions {
  /** Run the base's checks again, even if a result for them is recorded. */
  force?: boolean;
}

/** The verbs whose commands run tests. */
export const isTestVerb = (verb: CheckKind): boolean => verb === 'test' || verb === 'e2e';

/** Undefined outside git, and for a branch that never left a protected one. */
export async function loadBaseCode(project: Project): Promise<CheckableCode | undefined> {
  const commit = await project.checkout?.base();
  return commit ? loadCheckableCode(project, commit) : undefined;
}

/** A failure may have been the machine's: a missing tool, or dependencies that have been installed since. */
function stillHolds({ root }: Project, { outcome, time, runs }: CheckRunRecord): boolean {
  if (outcome === 'passed') return true;
  if (outcome === 'stale' || runs.some((run) => run.outcome === 'cannot-run')) return false;
  return runs.every(({ folder }) =>
    dependencyBinDirs(root, folder).every((dir) => (statOf(dir)?.ctimeMs ?? 0) <= time),
  );
}

/** Runs `commands` in a copy of the base, unless their results there are recorded. */
export async function runBaseline(
  project: Project,
  base: CheckableCode,
  verb: CheckKind,
  commands: CheckCommand[],
  { force, signal, onOutput }: BaselineOptions,
): Promise<CommandRun[]> {
  // A project that the branch adds has nothing to compare with.
  const paths = [...base.version.files.keys()];
  const present = commands.filter(
    ({ folder }) => folder === '.' || paths.some((path) => path.startsWith(`${folder}/`)),
  );
  if (!present.length) return [];
  const key = { codeHash: base.version.hash(), commandsHash: hashCommands(present) };
  for (const kind of force ? [] : (['baseline', verb] as const)) {
    const known = await new CheckRunStore(project).latest({ verb: kind, ...key, withTests: true });
    if (known && stillHolds(project, known)) return known.runs;
  }
  onOutput?.(`Running the ${verb} check on a copy of the base, to see what fails there.\n`);
  const runs = await withIsolatedCopy(project, { commit: base.version.commit }, (copy) =>
    runCheckCommands(project, present, { signal, copy, readsTests: isTestVerb(verb) }),
  );
  await recordCheckRun(project, { verb: 'baseline', outcome: worstOutcome(runs), ...key, runs }, signal);
  return runs;
}

type Placed = Pick<CheckCommand, 'folder' | 'command'>;

export const findSameCommand = <T extends Placed>(list: T[], { folder, command }: Placed): T | undefined =>
  list.find((it) => it.folder === folder && it.command === command);
