// The checks that a turn still owes.

import { type Finding, refuse } from '../../src/engine/gate.ts';
import type { CheckKind } from '../../src/project/policy/checks-schema.ts';
import { fitsLightSize } from '../../src/project/repo/light-branch.ts';
import { run } from '../../src/shared/problem.ts';
import { sample } from '../../src/shared/text.ts';
import { problemForCheckStatus } from '../../src/workflow/checks/problems.ts';
import { isPartOfTests } from './check-forms.ts';
import { type OwnRuns, STOP_CHECKS } from './own-runs.ts';
import type { ProjectActivity } from './turn-activity.ts';

type Subject = Pick<ProjectActivity, 'project' | 'checks'>;

/** Undefined if the check has passed. `failure` is absent if it has merely not run on this code. */
async function unmet({ project, checks }: Subject, ownRuns: OwnRuns, verb: CheckKind) {
  const status = await checks.status(verb);
  const problem = problemForCheckStatus(verb, status)?.problem;
  const hasFailed = status.state === 'failed' || status.state === 'cannot-run';
  if (!problem || (await ownRuns.havePassed(project, checks, verb, hasFailed ? status.evidence?.time : 0))) return;
  return { verb, failure: hasFailed || status.evidence?.changed ? problem : undefined };
}

async function whyNotOwnRun({ project, checks }: Subject, ownRuns: OwnRuns): Promise<string[]> {
  const shortfall = await ownRuns.shortfall(project, checks);
  return shortfall ? [`Your own test run does not count: ${shortfall}.`] : [];
}

/** A small change is not worth a round of every tool that strut can find, unless the policy names that check. */
async function isWanted({ project, checks }: Subject, verb: CheckKind): Promise<boolean> {
  const { checkout, policy, root } = project;
  const tests = await checks.commandsFor('test');
  if ((await checks.commandsFor(verb)).every((command) => isPartOfTests(command, tests, root))) return false;
  return Boolean(policy.checks[verb]) || !checkout || !(await fitsLightSize(checkout));
}

export async function uncheckedChange(activity: ProjectActivity, ownRuns: OwnRuns): Promise<Finding[]> {
  const reason = await activity.reasonToCheck();
  if (!reason) return [];
  const owed: { verb: CheckKind; failure?: string }[] = [];
  for (const verb of reason.isSource ? STOP_CHECKS : (['test'] as const)) {
    const found = await unmet(activity, ownRuns, verb);
    if (found && (verb === 'test' || found.failure || (await isWanted(activity, verb)))) owed.push(found);
  }
  if (owed.length === 0) return [];
  const notRun = owed.flatMap(({ verb, failure }) => (failure ? [] : verb));
  const sentences = [
    `${reason.changed} changed in this turn.`,
    ...(notRun.length ? [`Not yet passed on this code: ${notRun.join(', ')}.`] : []),
    ...owed.flatMap(({ failure }) => failure ?? []),
    ...(notRun.includes('test') ? await whyNotOwnRun(activity, ownRuns) : []),
  ];
  const verify = run('strut', 'verify', ...owed.map(({ verb }) => verb));
  return [refuse(sentences.join(' '), `${verify}, or tell the person what is unchecked and why`)];
}

export async function unprovenClaim(subject: Subject, ownRuns: OwnRuns): Promise<Finding[]> {
  const { project, checks } = subject;
  const { state, evidence } = await checks.status('test');
  if (state === 'fails-on-base' && !(await ownRuns.havePassed(project, checks, 'test', evidence?.time))) {
    const old = sample(evidence?.oldFailures ?? []);
    const untrue = `Your last message says that tests pass, but these fail, as on the base: ${old}.`;
    if (old) return [refuse(untrue, 'tell the person so')];
  }
  const found = await unmet(subject, ownRuns, 'test');
  if (!found) return [];
  const why = found.failure ? [found.failure] : await whyNotOwnRun(subject, ownRuns);
  const problem = ['Your last message says that tests pass, and no green run matches the code.', ...why].join(' ');
  return [refuse(problem, `${run('strut', 'verify', 'test')}, or correct what you told the person`)];
}
