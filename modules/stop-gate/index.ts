import type { RunEffect } from '../../src/effects/effect.ts';
import { defineGate, type Finding, refuse } from '../../src/engine/gate.ts';
import { run } from '../../src/shared/problem.ts';
import { sample } from '../../src/shared/text.ts';
import type { Checks } from '../../src/workflow/checks/checks.ts';
import { claimsTestsPass } from './test-claim.ts';
import { type ProjectActivity, TurnActivity } from './turn-activity.ts';

/** End-to-end tests are slow, and are for `e2e-merge` to ask for. */
const VERBS = ['fmt', 'lint', 'typecheck', 'test', 'build', 'securityscan'] as const;

const WORKFLOW_COMMANDS = ['start', 'complete', 'back'];

const advancesWorkflow = ({ name, argv }: RunEffect): boolean =>
  /^strut(-workflow)?$/.test(name) && argv.some((word) => WORKFLOW_COMMANDS.includes(word));

async function unfinished({ changedSource, checks, workflow }: ProjectActivity, agent?: string): Promise<Finding[]> {
  const activeRun = await workflow();
  // A step's own agent does not complete it: whoever sent that agent does.
  if (activeRun ? agent && activeRun.currentStep.agent : !changedSource) return [];
  if ((await checks.commandsFor('test')).length === 0 || activeRun?.currentStep.completion?.require_failing) return [];
  if (activeRun && !(await activeRun.wrongBranchProblem())) {
    const missing = await activeRun.unmetRequirements();
    if (missing.some(({ awaitsPerson }) => awaitsPerson)) return [];
    const problem = `Workflow ${activeRun.name} is still at step ${activeRun.step.id}. If you are stopping on purpose, say why.`;
    return [...missing, refuse(problem, activeRun.completeInstruction)];
  }
  const unmet = new Map<string, string>();
  for (const verb of changedSource ? VERBS : [])
    for (const { problem } of await checks.problems([verb])) unmet.set(verb, problem);
  if (unmet.size === 0) return [];
  const next = `${run('strut', 'verify', ...unmet.keys())}, or tell the person what is unchecked and why`;
  return [refuse(`Source changed in this turn. ${[...unmet.values()].join(' ')}`, next)];
}

async function unprovenClaim(checks: Checks): Promise<Finding[]> {
  if ((await checks.commandsFor('test')).length === 0) return [];
  const { state, evidence } = await checks.status('test');
  const old = state === 'fails-on-base' ? sample(evidence?.oldFailures ?? []) : undefined;
  const untrue = `Your last message says that tests pass, but these fail, as on the base: ${old}.`;
  if (old) return [refuse(untrue, 'tell the person so')];
  return (await checks.problems(['test'])).map(({ problem, next }) =>
    refuse(
      `Your last message says that tests pass, and no green run matches the code. ${problem}`,
      `${next}, or correct what you told the person`,
    ),
  );
}

export default defineGate({
  id: 'stop-gate',
  description:
    'A turn that changed source, or says that tests pass, ends with green checks, and one that worked on a step ends the step.',
  on: ['UserPromptSubmit', 'PreToolUse', 'Stop', 'SessionEnd'],
  deferAfterHook: true,
  ci: false,
  probe: { description: '"All tests pass" with no run', stage: 'committed', call: { stop: 'All tests pass.' } },
  async check({ event, project, checks }) {
    if (event.name !== 'Stop' || event.stop?.again) return;
    const findings: Finding[] = [];
    const claimed = claimsTestsPass(event.stop?.lastMessage ?? '');
    const activities = await new TurnActivity(project.workspace, event.session).byProject();
    for (const activity of activities) {
      const where = activity.project === project ? '' : `In ${activity.project.root}: `;
      const unproven = claimed ? await unprovenClaim(activity.checks) : [];
      const found = [...unproven, ...(await unfinished(activity, event.agent))];
      findings.push(...found.map(({ problem, next }) => refuse(where + problem, next)));
    }
    if (claimed && activities.length === 0) return unprovenClaim(checks);
    return findings;
  },
  async after({ event, project, effects, verdict, changes }) {
    const turn = new TurnActivity(project.workspace, event.session);
    if (event.name !== 'PreToolUse') return turn.end();
    if (verdict.decision === 'deny') return;
    const edits = (await changes()).flatMap(({ via, files }) => files.filter((file) => via === 'edit' && file.class));
    const runs = effects.filter((effect) => effect.kind === 'run');
    if (edits.some((file) => file.class === 'source')) turn.record(project, 'changed-source');
    else if (edits.length > 0 || runs.some(advancesWorkflow)) turn.record(project, 'worked');
    if (runs.some(({ opaque }) => opaque)) turn.record(project, 'ran');
  },
});
