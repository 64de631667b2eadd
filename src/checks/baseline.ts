// How the checks do on the branch's base, so that a failure can be told from one that was there before.
import { statOf } from '../base/files.ts';
import type { Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
import { type Code, readCode } from './code.ts';
import type { CheckCommand } from './commands.ts';
import { inIsolatedCopy } from './copy/isolated-copy.ts';
import { programFoldersOf } from './environment.ts';
import { type CommandRun, commandsHashOf, type Evidence, Ledger, outcomeOf } from './evidence.ts';
import { record } from './record.ts';
import { runCommands, type Watching } from './run.ts';

export interface BaselineOptions extends Watching {
  /** Run the base's checks again, even if a result for them is recorded. */
  force?: boolean;
}

/** The verbs whose commands run tests. */
export const runsTests = (verb: Verb): boolean => verb === 'test' || verb === 'e2e';

/** Undefined outside git, and for a branch that never left a protected one. */
export async function readBase(project: Project): Promise<Code | undefined> {
  const commit = await project.checkout?.base();
  return commit ? readCode(project, commit) : undefined;
}

/** A failure may have been the machine's: a missing tool, or dependencies that have been installed since. */
function stillHolds({ root }: Project, { outcome, time, runs }: Evidence): boolean {
  if (outcome === 'passed') return true;
  if (outcome === 'stale' || runs.some((run) => run.outcome === 'cannot-run')) return false;
  return runs.every(({ folder }) => programFoldersOf(root, folder).every((dir) => (statOf(dir)?.ctimeMs ?? 0) <= time));
}

/** Runs `commands` in a copy of the base, unless their results there are recorded. */
export async function baselineOf(
  project: Project,
  base: Code,
  verb: Verb,
  commands: CheckCommand[],
  { force, signal, onOutput }: BaselineOptions,
): Promise<CommandRun[]> {
  // A project that the branch adds has nothing to compare with.
  const paths = [...base.version.files.keys()];
  const present = commands.filter(
    ({ folder }) => folder === '.' || paths.some((path) => path.startsWith(`${folder}/`)),
  );
  if (!present.length) return [];
  const key = { codeHash: base.version.hash(), commandsHash: commandsHashOf(present) };
  for (const kind of force ? [] : (['baseline', verb] as const)) {
    const known = await new Ledger(project).latest({ verb: kind, ...key, withTests: true });
    if (known && stillHolds(project, known)) return known.runs;
  }
  onOutput?.(`Running the ${verb} check on a copy of the base, to see what fails there.\n`);
  const runs = await inIsolatedCopy(project, { commit: base.version.commit }, (copy) =>
    runCommands(project, present, { signal, copy, readsTests: runsTests(verb) }),
  );
  await record(project, { verb: 'baseline', outcome: outcomeOf(runs), ...key, runs }, signal);
  return runs;
}

type Placed = Pick<CheckCommand, 'folder' | 'command'>;

export const sameCommandIn = <T extends Placed>(list: T[], { folder, command }: Placed): T | undefined =>
  list.find((it) => it.folder === folder && it.command === command);
