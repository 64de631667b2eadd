// What to tell the agent about a check that has not passed.
import { type Problem, run, write } from '../base/problem.ts';
import { sample } from '../base/text.ts';
import type { Verb } from '../policy/checks.ts';
import type { Evidence, Redness } from './evidence.ts';

export interface Standing {
  state: 'passed' | 'failed' | 'stale' | 'never-run' | 'cannot-run' | 'not-applicable';
  evidence?: Evidence;
}

const verifyStep = (verb: Verb): string => run('strut', 'verify', verb);

export const noTestCommand = (hasPackage: boolean): Problem => ({
  problem: 'The project has no command that runs its tests.',
  next: hasPackage
    ? `${write('package.json', 'a "test" script that runs them')}, then ${verifyStep('test')}`
    : `${write('.strut.yml', '`checks: { test: COMMAND }`')}, then ${verifyStep('test')}`,
});

function causes({ state, evidence }: Standing): string {
  const bad = evidence?.runs.filter(({ outcome }) => outcome === state) ?? [];
  return sample(
    bad.map(({ command, folder, cause }) => `\`${command}\`${folder === '.' ? '' : ` in ${folder}`} ${cause}`),
  );
}

export function problemOf(verb: Verb, standing: Standing): Problem | undefined {
  const changed = standing.evidence?.changed;
  const problem = {
    passed: undefined,
    'not-applicable': undefined,
    'never-run': `The ${verb} check has not been run.`,
    failed: `The ${verb} check failed: ${causes(standing)}. Mend what it reports.`,
    'cannot-run': `The ${verb} check could not run: ${causes(standing)}. Mend that, or set \`checks.${verb}\` in .strut.yml.`,
    stale: changed
      ? `The ${verb} check does not count, because ${sample(changed, 5)} changed meanwhile. Add to .gitignore what is only a tool's output.`
      : `The ${verb} check was last run on other code, or with another command.`,
  }[standing.state];
  return problem === undefined ? undefined : { problem, next: verifyStep(verb) };
}

const NOT_RED: Record<Exclude<Redness, 'red'> | 'passed', string> = {
  passed: 'The tests pass, so none of them shows what is missing. Add one that fails without the change.',
  'tests-unchanged':
    'The tests fail, but none was added or changed on this branch. Add one that fails without the change.',
  'as-baseline':
    'The tests fail only as they did before this branch. Add one that fails too, ahead of the old failure if the runner stops at the first, or set `checks.test` in .strut.yml to leave the old one out.',
};

/** Why the newest run of the current tests, if there is one, does not count as red. */
export function notRed(latest: Evidence | undefined): Problem {
  const next = verifyStep('test');
  const reason = latest?.outcome === 'passed' ? 'passed' : latest?.redness;
  if (reason && reason !== 'red') return { problem: NOT_RED[reason], next };
  const unfinished = latest && !reason && problemOf('test', { state: latest.outcome, evidence: latest });
  return unfinished || { problem: 'strut has not seen the tests fail as they are now.', next };
}
