// Holds a check that did not pass against the branch's base.
import type { Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
import { type BaselineOptions, baselineOf, readBase, runsTests, sameCommandIn } from './baseline.ts';
import type { Code } from './code.ts';
import type { CommandRun, Evidence } from './evidence.ts';
import { differingPaths } from './listing.ts';
import { failedTests, failsOnBase, hasOnlyOldFailures, labelOf, reachedChangedTests } from './old-failures.ts';
import { rednessOf } from './red.ts';

type Compared = Pick<Evidence, 'runs' | 'redness' | 'oldFailures'>;

const MAX_NAMED = 100;

const excused = (run: CommandRun): CommandRun => ({ ...run, outcome: 'fails-on-base' });

/** Tells a missing tool from a timeout, and both from any exit code. */
const kindOfFailure = ({ cause }: CommandRun) => cause?.replace(/\d+/, '');

/** A command that strut guessed, and that the base fails too, is not one that the project keeps to. */
async function compareGuesses(project: Project, code: Code, verb: Verb, runs: CommandRun[], options: BaselineOptions) {
  const commands = await code.commands(verb);
  const isDoubtful = ({ outcome, exitCode }: CommandRun, at: number) =>
    commands[at]?.guessed && outcome !== 'passed' && exitCode !== null;
  const base = runs.some(isDoubtful) ? await readBase(project) : undefined;
  if (!base) return runs;
  // A tool that the branch itself sets up would fail on the base for want of its settings.
  const before = await base.commands(verb);
  const guesses = commands.filter((command) => command.guessed && sameCommandIn(before, command));
  const isBase = base.version.hash() === code.version.hash();
  const baseline = isBase ? runs : await baselineOf(project, base, verb, guesses, options);
  return runs.map((run, at) => {
    const onBase = sameCommandIn(baseline, run);
    return isDoubtful(run, at) && onBase && kindOfFailure(onBase) === kindOfFailure(run) ? excused(run) : run;
  });
}

async function compareTests(project: Project, code: Code, verb: Verb, runs: CommandRun[], options: BaselineOptions) {
  const base = await readBase(project);
  const [tests, baseTests = new Map()] = await Promise.all([code.version.tests(), base?.version.tests()]);
  const changed = new Set(differingPaths(tests, baseTests));
  // Only the base can say whether a failure outside the branch's new files is new.
  const mayBeOld = (run: CommandRun) =>
    run.outcome === 'failed' &&
    (run.tests
      ? failedTests(run).some(({ file }) => !file || baseTests.has(file) || !changed.has(file))
      : changed.size > 0);
  let baseline: CommandRun[] = [];
  if (base?.version.hash() === code.version.hash()) {
    // On a protected branch as it stands there is no work to hold up, and a failure is simply one.
    if (!(await project.checkout?.branch())?.isProtected) baseline = runs;
  } else if (base && baseTests.size > 0 && runs.some(mayBeOld)) {
    baseline = await baselineOf(project, base, verb, await code.commands(verb), options);
  }

  const reached = reachedChangedTests(
    runs,
    [...changed].filter((path) => tests.has(path)),
  );
  const isOld = (run: CommandRun) =>
    run.outcome === 'failed' && reached && hasOnlyOldFailures(run, sameCommandIn(baseline, run), changed);
  const oldFailures = runs.flatMap((run) =>
    failedTests(run).filter((test) => failsOnBase(test, sameCommandIn(baseline, run), changed)),
  );
  return {
    runs: runs.map((run) => (isOld(run) ? excused(run) : run)),
    redness: verb === 'test' ? await rednessOf(project, runs, { code, base, changed, baseline }) : undefined,
    oldFailures: oldFailures.length ? oldFailures.slice(0, MAX_NAMED).map(labelOf) : undefined,
  };
}

/** Marks the runs that fail only as the base does, and says whether a failure of the tests is red. */
export async function compareWithBase(
  project: Project,
  code: Code,
  verb: Verb,
  runs: CommandRun[],
  options: BaselineOptions,
): Promise<Compared> {
  if (!runsTests(verb)) return { runs: await compareGuesses(project, code, verb, runs, options) };
  return runs.some(({ outcome }) => outcome === 'failed') ? compareTests(project, code, verb, runs, options) : { runs };
}
