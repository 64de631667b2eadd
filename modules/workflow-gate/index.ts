import { type Effect, isFileEffect } from '../../src/effects/effect.ts';
import type { ChangeSet, FileChange } from '../../src/effects/timeline/changes.ts';
import { simulateEffects } from '../../src/effects/timeline/timeline.ts';
import type { Finding, GateContext } from '../../src/engine/gate.ts';
import { defineGate, refuse } from '../../src/engine/gate.ts';
import type { FileVersions } from '../../src/project/repo/changed-files.ts';
import { isTaskOfKind } from '../../src/project/repo/tasks/task-kind.ts';
import { sample } from '../../src/shared/text.ts';
import type { ActiveRun } from '../../src/workflow/active-run.ts';
import { runsCommand } from '../../src/workflow/requirements/command-prefix.ts';
import { behaviourInDocsTask } from '../../src/workflow/requirements/docs-task.ts';
import type { ClassifiedFile } from '../../src/workflow/requirements/patterns.ts';
import { checkExcludedFiles, unexcludeCleanFiles } from './excluded-files.ts';
import { stretchesOf } from './moves-in-line.ts';
import { checkOutputAuthor, isExpectedAgent } from './output-author.ts';

type Rules = Awaited<ReturnType<ActiveRun['fileRules']>>;

/** Why a file may not change at the current step, and what would let it. */
interface Hold {
  reason: string;
  /** The position, among the later steps, of the one that lifts the hold. Past the last, the run's end does. */
  until: number;
  /** The step to reopen instead, where the file was that step's work and is no later one's. */
  back?: Rules['now']['step'];
}

const isReview = ({ step }: Rules['now']): boolean =>
  Boolean(step.on_verdict) || step.completion?.require_contract === 'review';

function holdOn(file: FileChange & ClassifiedFile, { done, now, later }: Rules): Hold | undefined {
  const creates = file.action === 'write' || file.action === 'move-in';
  const isDue = now.needs(file) || done.some((earlier) => earlier.produces(file));
  const owner = creates && !isDue ? later.find((rules) => rules.produces(file)) : undefined;
  if (owner) return { reason: `the work of the later step ${owner.step.id}`, until: later.indexOf(owner) };
  if (now.allows(file)) return undefined;
  const listed = now.step.allow?.write.join(', ') || 'only its own files';
  const allowed = file.touchesTestConfig ? `${listed}, but not how the tests run` : listed;
  const allowedBy = later.find((rules) => rules.allows(file));
  const isNamedBy = (rules: Rules['now']) => rules.step.allow && rules.allows(file);
  // A fix made after a review would never be reviewed.
  const review = [now, ...later].findIndex(isReview);
  const withinReach = review < 0 ? later : later.slice(0, review);
  const back = withinReach.some(isNamedBy) ? undefined : done.findLast(isNamedBy)?.step;
  if (back) return { reason: `frozen since step ${back.id} (this step may change ${allowed})`, until: 0, back };
  return {
    reason: `held until ${allowedBy ? `step ${allowedBy.step.id}` : 'the run ends'} (this step may change ${allowed})`,
    until: allowedBy ? later.indexOf(allowedBy) : later.length,
  };
}

const explained = (why: string, route: Finding[]): Finding[] =>
  route.map(({ problem, next }, index) => refuse(index === 0 ? `${why} ${problem}` : problem, next));

async function checkCommand(run: ActiveRun, effect: Effect): Promise<Finding[]> {
  const { forbid = [] } = run.stored.workflow;
  const forbidden = forbid.find((command) => effect.kind === 'run' && runsCommand(effect, command));
  const leave = 'leave that to the person, and go on without it';
  if (forbidden) return [refuse(`Workflow ${run.name} never runs \`${forbidden}\`.`, leave)];
  const held = run.stepReservingCommand(effect);
  if (!held) return [];
  const until = held.step === run.currentStep ? 'its gate is met' : `step ${held.step.id}`;
  const why = `Workflow ${run.name} is at step ${run.step.id}, so \`${held.command}\` is held until ${until}.`;
  return explained(why, await run.remainingWorkUntil(held.step));
}

/** A git-ignored file has no class, and any step may change it. */
async function touchesTestConfig(run: ActiveRun, file: FileChange): Promise<boolean> {
  if (!run.currentStep.allow || !file.class || file.class === 'test') return false;
  const after = async () => (file.action === 'delete' || file.action === 'move-out' ? '' : file.after());
  const { changesTestConfig } = await import('../../src/workflow/checks/test-config/change.ts');
  return changesTestConfig(run.inspector().project, file.path, () => file.before(), after);
}

/** What a command will write is not always known. That is checked when the step ends. */
async function checkDocsTask({ task }: ActiveRun, checkout: ChangeSet['checkout'], sources: FileChange[]) {
  if (!checkout || !task || !isTaskOfKind(task, 'docs')) return [];
  const files: FileVersions[] = [];
  for (const file of sources) {
    const after = file.action === 'write' && !file.reformats ? await file.after() : undefined;
    if (after !== undefined) files.push({ path: file.path, before: await file.before(), after });
  }
  return behaviourInDocsTask(checkout, task, files, () => 'change only documents and comments');
}

async function checkEdits(run: ActiveRun, { checkout, files }: ChangeSet, outputPaths: string[]): Promise<Finding[]> {
  const changes = files.filter((file) => !file.resolvesConflict && !outputPaths.includes(file.path));
  if (changes.length === 0) return [];
  const rules = await run.fileRules(checkout);

  const held = new Map<string, string[]>();
  let until = 0;
  let back: Hold['back'];
  for (const file of changes) {
    const hold = holdOn({ ...file, touchesTestConfig: await touchesTestConfig(run, file) }, rules);
    if (!hold) continue;
    held.set(hold.reason, [...(held.get(hold.reason) ?? []), file.path]);
    until = Math.max(until, hold.until);
    back ??= hold.back;
  }
  if (held.size > 0) {
    const reasons = [...held].map(([reason, paths]) => `${sample(paths)} ${paths.length > 1 ? 'are' : 'is'} ${reason}`);
    const why = `Workflow ${run.name} is at step ${run.step.id}, so ${reasons.join('; ')}.`;
    if (back) return [refuse(`${why} If it really has to change, reopen that step.`, run.goBackInstruction(back))];
    return explained(why, await run.remainingWorkUntil(rules.later[until]?.step, checkout));
  }

  const sources = changes.filter((file) => file.class === 'source');
  if (sources.length === 0) return [];
  const wrongBranch = await run.wrongBranchProblem(checkout);
  if (wrongBranch) return [wrongBranch];
  const beyondDocs = await checkDocsTask(run, checkout, sources);
  if (beyondDocs.length) return beyondDocs;
  return sources.every(rules.now.gateRequires) ? [] : run.unmetGate(checkout);
}

/** Checks each edit and command against the step that the run would be at by then. */
async function checkSteps(context: GateContext, start: ActiveRun, outputPaths: string[]): Promise<Finding[]> {
  const { project, effects } = context;
  const changes = await context.changes();
  const found: Finding[] = [];
  let done = { effects: 0, changes: 0 };
  for (const { run, end } of stretchesOf(context, start)) {
    const sofar = end < effects.length ? (await simulateEffects(project, effects.slice(0, end))).changes : changes;
    // A commit may carry the work of earlier steps.
    const edits = changes.slice(done.changes, sofar.length).filter(({ via }) => via === 'edit');
    const checks = run && [
      ...edits.map((set) => checkEdits(run, set, outputPaths)),
      ...effects.slice(done.effects, end).map((effect) => checkCommand(run, effect)),
    ];
    found.push(...(await Promise.all(checks ?? [])).flat());
    done = { effects: end, changes: sofar.length };
  }
  return found;
}

/** What the call does to the files that the run's agents hand each other. */
async function pipelineFileChanges({ project, effects, workflow }: GateContext) {
  const run = effects.some(isFileEffect) ? await workflow() : undefined;
  if (!run) return undefined;
  const { PipelineFileChanges } = await import('../../src/workflow/contracts/pipeline-file-changes.ts');
  return new PipelineFileChanges(project, run, effects);
}

export default defineGate({
  id: 'workflow-gate',
  description:
    'While a workflow runs, each step changes only what it is for, and none touches the person’s uncommitted work.',
  on: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
  ci: false,
  probe: {
    description: "source in a workflow's spec step",
    stage: 'verified',
    setUp: 'strut workflow start feature',
    call: { write: 'src/cart.js' },
  },
  async check(context) {
    const { event, workflow } = context;
    // What a step's own action runs is the very work that this gate holds back for that step.
    if (event.name !== 'PreToolUse' || event.sender === 'workflow') return;
    const excluded = await checkExcludedFiles(context);
    if (excluded.some(({ ask }) => !ask)) return excluded;
    const run = await workflow();
    if (!run) return excluded;
    const touched = (await pipelineFileChanges(context))?.changes ?? [];
    const paths = touched.map(({ path }) => path);
    const ofOutputs = await Promise.all(touched.map((change) => checkOutputAuthor(run, change, event.agent)));
    return [...excluded, ...ofOutputs.flat(), ...(await checkSteps(context, run, paths))];
  },
  async after(context) {
    const { event, verdict, workflow } = context;
    const goesAhead = event.name === 'PreToolUse' && verdict.decision !== 'deny';
    if (goesAhead) await unexcludeCleanFiles(context);
    const files = goesAhead ? await pipelineFileChanges(context) : undefined;
    for (const change of files?.changes ?? []) {
      // Where the gate only warns, another agent's write goes ahead, but still does not count.
      if (isExpectedAgent(change.expectedOutput?.output.agent?.name, event.agent))
        await files?.record(change, event.agent);
    }
    const run = await workflow();
    await run?.adoptBranch();
    // A subagent's report arrives as a prompt too, and is not the person speaking.
    if (event.prompt && (event.prompt.fromPerson || /^\s*\/(strut:)?run-strut\b/.test(event.prompt.text)))
      await run?.resume();
  },
});
