// What to tell the agent about a check that has not passed.

import type { CheckKind } from '../../project/policy/checks-schema.ts';
import { type Problem, run, write } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import { type CheckRunRecord, type CommandRun, isGreen, type RedVerdict } from './check-run-store.ts';
import type { CodeVersion } from './code-version.ts';
import { failedTests, testLabel } from './preexisting-failures.ts';

export interface CheckStatus {
  state: CheckRunRecord['outcome'] | 'never-run' | 'not-applicable';
  evidence?: CheckRunRecord;
}

const verifyStep = (verb: CheckKind): string => run('strut', 'verify', verb);

export function noTestCommandProblem({ files }: CodeVersion): Problem {
  const addCommand = files.has('package.json')
    ? write('package.json', 'a "test" script that runs them')
    : write('.strut.yml', '`checks: { test: COMMAND }`');
  return {
    problem: 'The project has no command that runs its tests.',
    next: `${addCommand}, then ${verifyStep('test')}`,
  };
}

/** For example: "`npm run test` in web exited with 1". */
export const describeFailureCauses = (runs: CommandRun[]): string =>
  sample(runs.map(({ command, folder, cause }) => `\`${command}\`${folder === '.' ? '' : ` in ${folder}`} ${cause}`));

const causes = ({ state, evidence }: CheckStatus): string =>
  describeFailureCauses(evidence?.runs.filter(({ outcome }) => outcome === state) ?? []);

function failureAdvice(verb: CheckKind, { evidence }: CheckStatus): string {
  const { runs = [], oldFailures = [] } = evidence ?? {};
  const newFailures = runs
    .flatMap(failedTests)
    .map(testLabel)
    .filter((name) => !oldFailures.includes(name));
  if (newFailures.length) return `Failing: ${sample(newFailures, 5)}. Fix what it reports.`;
  if (!oldFailures.length) return 'Fix what it reports.';
  return `Only tests that fail on the base failed (${sample(oldFailures)}), but the command stopped before it ran the others. Fix those, or ask the person for a \`checks.${verb}\` in .strut.yml that continues after a failure.`;
}

/** Undefined if the status blocks nothing. */
export function problemForCheckStatus(verb: CheckKind, status: CheckStatus): Problem | undefined {
  const changed = status.evidence?.changed;
  const problem = {
    passed: undefined,
    'fails-on-base': undefined,
    'not-applicable': undefined,
    'never-run': `The ${verb} check has not been run.`,
    failed: `The ${verb} check failed: ${causes(status)}. ${failureAdvice(verb, status)}`,
    'cannot-run': `The ${verb} check could not run: ${causes(status)}. Fix that, or set \`checks.${verb}\` in .strut.yml.`,
    stale: changed
      ? `The ${verb} check does not count, because ${sample(changed, 5)} changed while it ran. If that is only a tool's output, add it to .gitignore.`
      : `The ${verb} check was last run on other code, or with another command.`,
  }[status.state];
  return problem === undefined ? undefined : { problem, next: verifyStep(verb) };
}

const NOT_RED: Record<Exclude<RedVerdict, 'red'> | 'passed', string> = {
  passed: 'The tests pass, so none of them shows what is missing. Add one that fails without the change.',
  'tests-unchanged':
    'The tests fail, but none was added or changed on this branch. Add one that fails without the change.',
  'as-baseline':
    'The tests fail only as they did before this branch. Add one that fails too, ahead of the old failure if the runner stops at the first, or set `checks.test` in .strut.yml to leave the old one out.',
  'no-test-failed':
    'The command fails, but no test did: something else in it failed, such as a linter, or no test was collected. Fix that, so that the new test runs and fails.',
  'other-tests':
    'Tests fail, but none that was added or changed on this branch. Add one that fails without the change, and leave the others passing.',
  'load-error':
    'A changed test file does not load, and missing project code is not the cause: look for a syntax error, or a package that is not installed.',
  'code-exists':
    'A new test fails, but the source has changed too, so the cause may be a bug in the new code rather than missing code. Commit or stash the source changes, and see the test fail on its own.',
};

/** Why the newest run of the current tests, if there is one, does not count as red. */
export function notRedProblem(latest: CheckRunRecord | undefined): Problem {
  const next = verifyStep('test');
  const reason = latest?.redness ?? (latest && isGreen(latest.outcome) ? 'passed' : undefined);
  if (reason && reason !== 'red') return { problem: NOT_RED[reason], next };
  const unfinished = latest && !reason && problemForCheckStatus('test', { state: latest.outcome, evidence: latest });
  return unfinished || { problem: 'strut has not seen the tests fail as they are now.', next };
}
