// Holds a check that did not pass against the branch's base.
import type { CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { type BaselineOptions, findSameCommand, isTestVerb, loadBaseCode, runBaseline } from './baseline.ts';
import type { CheckRunRecord, CommandRun } from './check-run-store.ts';
import type { CheckableCode } from './checkable-code.ts';
import { differingPaths } from './file-listing.ts';
import {
  failedTests,
  failsOnBase,
  hasOnlyPreexistingFailures,
  ranChangedTests,
  testLabel,
} from './preexisting-failures.ts';
import { classifyRed } from './red-verdict.ts';

type Compared = Pick<CheckRunRecord, 'runs' | 'redness' | 'oldFailures'>;

const MAX_NAMED = 100;

const excused = (run: CommandRun): CommandRun => ({ ...run, outcome: 'fails-on-base' });

/** Tells a missing tool from a timeout, and both from any exit code. */
const kindOfFailure = ({ cause }: CommandRun) => cause?.replace(/\d+/, '');

/** A command that strut guessed, and that the base fails too, is not one that the project keeps to. */
async function compareGuesses(
  project: Project,
  code: CheckableCode,
  verb: CheckKind,
  runs: CommandRun[],
  options: BaselineOptions,
) {
  const commands = await code.commands(verb);
  const isDoubtful = ({ outcome, exitCode }: CommandRun, at: number) =>
    commands[at]?.guessed && outcome !== 'passed' && exitCode !== null;
  const base = runs.some(isDoubtful) ? await loadBaseCode(project) : undefined;
  if (!base) return runs;
  // A tool that the branch itself sets up would fail on the base for want of its settings.
  const before = await base.commands(verb);
  const guesses = commands.filter((command) => command.guessed && findSameCommand(before, command));
  const isBase = base.version.hash() === code.version.hash();
  const baseline = isBase ? runs : await runBaseline(project, base, verb, guesses, options);
  return runs.map((run, at) => {
    const onBase = findSameCommand(baseline, run);
    return isDoubtful(run, at) && onBase && kindOfFailure(onBase) === kindOfFailure(run) ? excused(run) : run;
  });
}

async function compareTests(
  project: Project,
  code: CheckableCode,
  verb: CheckKind,
  runs: CommandRun[],
  options: BaselineOptions,
) {
  const base = await loadBaseCode(project);
  const [tests, baseTests = new Map()] = await Promise.all([code.version.testFiles(), base?.version.testFiles()]);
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
    baseline = await runBaseline(project, base, verb, await code.commands(verb), options);
  }

  const reached = ranChangedTests(
    runs,
    [...changed].filter((path) => tests.has(path)),
  );
  const isOld = (run: CommandRun) =>
    run.outcome === 'failed' && reached && hasOnlyPreexistingFailures(run, findSameCommand(baseline, run), changed);
  const oldFailures = runs.flatMap((run) =>
    failedTests(run).filter((test) => failsOnBase(test, findSameCommand(baseline, run), changed)),
  );
  return {
    runs: runs.map((run) => (isOld(run) ? excused(run) : run)),
    redness: verb === 'test' ? await classifyRed(project, runs, { code, base, changed, baseline }) : undefined,
    oldFailures: oldFailures.length ? oldFailures.slice(0, MAX_NAMED).map(testLabel) : undefined,
  };
}

/** Marks the runs that fail only as the base does, and says whether a failure of the tests is red. */
export async function compareWithBase(
  project: Project,
  code: CheckableCode,
  verb: CheckKind,
  runs: CommandRun[],
  options: BaselineOptions,
): Promise<Compared> {
  if (!isTestVerb(verb)) return { runs: await compareGuesses(project, code, verb, runs, options) };
  return runs.some(({ outcome }) => outcome === 'failed') ? compareTests(project, code, verb, runs, options) : { runs };
}
