// Compares a check that did not pass with the same check on the branch's base.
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

/** A check whose commands have run. */
export interface FinishedCheck {
  project: Project;
  code: CheckableCode;
  /** What to compare with, if not the branch's own base. */
  base?: CheckableCode;
  verb: CheckKind;
  runs: CommandRun[];
}

type Comparison = Pick<CheckRunRecord, 'runs' | 'redness' | 'oldFailures'>;

const MAX_NAMED = 100;

const markFailsOnBase = (run: CommandRun): CommandRun => ({ ...run, outcome: 'fails-on-base' });

/** The cause without its number, so that all exit codes are one kind of failure, and a missing tool is another. */
const kindOfFailure = ({ cause }: CommandRun) => cause?.replace(/\d+/, '');

/** If a command that strut guessed also fails on the base, the project does not use it, so it blocks nothing. */
async function compareGuesses({ project, code, verb, runs }: FinishedCheck, options: BaselineOptions) {
  const commands = await code.commands(verb);
  const isFailedGuess = ({ outcome, exitCode }: CommandRun, at: number) =>
    commands[at]?.guessed && outcome !== 'passed' && exitCode !== null;
  const base = runs.some(isFailedGuess) ? await loadBaseCode(project) : undefined;
  if (!base) return runs;
  // Skip a tool that the branch itself sets up: it would fail on the base only because its settings are missing there.
  const baseCommands = await base.commands(verb);
  const guesses = commands.filter((command) => command.guessed && findSameCommand(baseCommands, command));
  const isBase = base.version.hash() === code.version.hash();
  const baseline = isBase ? runs : await runBaseline(project, base, verb, guesses, options);
  return runs.map((run, at) => {
    const onBase = findSameCommand(baseline, run);
    const failsAlike = onBase && kindOfFailure(onBase) === kindOfFailure(run);
    return isFailedGuess(run, at) && failsAlike ? markFailsOnBase(run) : run;
  });
}

async function compareTests(check: FinishedCheck, options: BaselineOptions) {
  const { project, code, verb, runs, base = await loadBaseCode(project) } = check;
  const [tests, baseTests = new Map()] = await Promise.all([code.version.testFiles(), base?.version.testFiles()]);
  const changed = new Set(differingPaths(tests, baseTests));
  // A failure in a test file that the branch added must be new. For any other, the base has to be run to know.
  const mayBeOld = (run: CommandRun) =>
    run.outcome === 'failed' &&
    (run.tests
      ? failedTests(run).some(({ file }) => !file || baseTests.has(file) || !changed.has(file))
      : changed.size > 0);
  let baseline: CommandRun[] = [];
  if (base?.version.hash() === code.version.hash()) {
    // The code is the base, so every failure is old. On a protected branch no work is blocked, so it just fails.
    if (!(await project.checkout?.branch())?.isProtected) baseline = runs;
  } else if (base && baseTests.size > 0 && runs.some(mayBeOld)) {
    baseline = await runBaseline(project, base, verb, await code.commands(verb), options);
  }

  const changedAndPresent = [...changed].filter((path) => tests.has(path));
  const ranChanged = ranChangedTests(runs, changedAndPresent);
  const isOld = (run: CommandRun) =>
    run.outcome === 'failed' && ranChanged && hasOnlyPreexistingFailures(run, findSameCommand(baseline, run), changed);
  const oldFailures = runs.flatMap((run) =>
    failedTests(run).filter((test) => failsOnBase(test, findSameCommand(baseline, run), changed)),
  );
  return {
    runs: runs.map((run) => (isOld(run) ? markFailsOnBase(run) : run)),
    redness: verb === 'test' ? await classifyRed(runs, { project, code, base, changed, baseline }) : undefined,
    oldFailures: oldFailures.length ? oldFailures.slice(0, MAX_NAMED).map(testLabel) : undefined,
  };
}

/** Marks the runs that fail only as the base does and, for a failed `test`, decides whether the failure is red. */
export async function compareWithBase(check: FinishedCheck, options: BaselineOptions): Promise<Comparison> {
  const { verb, runs } = check;
  if (!isTestVerb(verb)) return { runs: await compareGuesses(check, options) };
  return runs.some(({ outcome }) => outcome === 'failed') ? compareTests(check, options) : { runs };
}
