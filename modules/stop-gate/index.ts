import type { RunEffect } from '../../src/effects/effect.ts';
import { defineGate, type Finding, refuse } from '../../src/engine/gate.ts';
import { isBeingDriven } from '../../src/workflow/workflow-run.ts';
import { isWaitingForBackground } from './background.ts';
import { OwnRuns } from './own-runs.ts';
import { claimsTestsPass } from './test-claim.ts';
import { type ProjectActivity, TurnActivity } from './turn-activity.ts';
import { uncheckedChange, unprovenClaim } from './unchecked.ts';

const WORKFLOW_COMMANDS = ['start', 'complete', 'back'];

const advancesWorkflow = ({ name, argv }: RunEffect): boolean =>
  /^strut(-workflow)?$/.test(name) && argv.some((word) => WORKFLOW_COMMANDS.includes(word));

async function unfinished(activity: ProjectActivity, ownRuns: OwnRuns, agent?: string): Promise<Finding[]> {
  const { checks, workflow } = activity;
  const activeRun = await workflow();
  if (activeRun && isBeingDriven(activeRun.stored)) return [];
  // A step's own agent does not complete it: whoever sent that agent does.
  if (activeRun ? agent && activeRun.currentStep.agent : !(await activity.reasonToCheck())) return [];
  if ((await checks.commandsFor('test')).length === 0 || activeRun?.currentStep.completion?.require_failing) return [];
  if (activeRun && !(await activeRun.wrongBranchProblem())) {
    const missing = await activeRun.unmetRequirements();
    if (missing.some(({ awaitsPerson }) => awaitsPerson)) return [];
    const problem = `Workflow ${activeRun.name} is still at step ${activeRun.step.id}. If you are stopping on purpose, say why.`;
    return [...missing, refuse(problem, activeRun.completeInstruction)];
  }
  return uncheckedChange(activity, ownRuns);
}

export default defineGate({
  id: 'stop-gate',
  description:
    'A turn that changed behaviour or a lock file, or says that tests pass, ends with green checks, and one that worked on a step ends the step.',
  on: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop', 'SessionEnd'],
  ci: false,
  probe: { description: '"All tests pass" with no run', stage: 'committed', call: { stop: 'All tests pass.' } },
  async check({ event, project, checks }) {
    if (event.name !== 'Stop' || event.stop?.again || (await isWaitingForBackground(event, project))) return;
    const findings: Finding[] = [];
    const claimed = claimsTestsPass(event.stop?.lastMessage ?? '');
    const ownRuns = new OwnRuns(project.workspace, event.session);
    const activities = await new TurnActivity(project.workspace, event.session).byProject();
    for (const activity of activities) {
      const where = activity.project === project ? '' : `In ${activity.project.root}: `;
      const unproven = claimed ? await unprovenClaim(activity, ownRuns) : [];
      const found = [...unproven, ...(await unfinished(activity, ownRuns, event.agent))];
      findings.push(...found.map(({ problem, next }) => refuse(where + problem, next)));
    }
    if (claimed && activities.length === 0) return unprovenClaim({ project, checks }, ownRuns);
    return findings;
  },
  async after(context) {
    const { event, project, effects, verdict, changes, later } = context;
    const turn = new TurnActivity(project.workspace, event.session);
    const ownRuns = new OwnRuns(project.workspace, event.session);
    if (event.name.startsWith('PostToolUse')) return ownRuns.finish(context);
    if (event.name === 'SessionEnd') ownRuns.endSession();
    // What the turn did is checked when it really ends, after the report that it waits for.
    if (event.prompt?.automatic || (await isWaitingForBackground(event, project))) return;
    if (event.name !== 'PreToolUse') {
      ownRuns.forgetStarted();
      return turn.end();
    }
    if (verdict.decision === 'deny') return;
    const edits = (await changes()).flatMap(({ via, files }) => files.filter((file) => via === 'edit' && file.class));
    const runs = effects.filter((effect) => effect.kind === 'run');
    const editNotes = await turn.describeEdits(project, edits);
    ownRuns.start(context);
    await later(async () => {
      await turn.recordEdits(editNotes);
      if (edits.length > 0 || runs.some(advancesWorkflow)) turn.record(project, 'worked');
      if (runs.some(({ opaque }) => opaque)) turn.record(project, 'ran', (await project.checkout?.head())?.commit);
      if (effects.some(({ kind }) => kind === 'commit')) turn.record(project, 'committed');
    });
  },
});
