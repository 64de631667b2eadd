import type { Effect } from '../effects/effect.ts';
import type { Project } from '../project/project.ts';
import type { Checkout } from '../project/repo/checkout.ts';
import { getOrCompute, lazy } from '../shared/lazy.ts';
import { type Problem, run } from '../shared/problem.ts';
import type { WorkflowStep } from './definition/workflow.ts';
import { recordRunEvent } from './history.ts';
import { findPlannedStep, isStepDone, type PlannedStep, remainingSteps, rewindTo } from './machine/plan.ts';
import {
  completeInstruction,
  decisionForStep,
  goBackInstruction,
  type RunTask,
  type WorkflowState,
} from './machine/state.ts';
import { haltOrPauseProblem, markStepDone } from './machine/transitions.ts';
import { isConditional } from './outputs.ts';
import { filesChangedSinceDecision } from './requirements/approved-files.ts';
import { runsCommand } from './requirements/command-prefix.ts';
import { disallowedChangeProblems, docsTaskProblems } from './requirements/disallowed-changes.ts';
import { ProjectInspector } from './requirements/project-inspector.ts';
import { type RequirementPhase, type UnmetRequirement, unmetRequirements } from './requirements/requirements.ts';
import { fileRulesForStep, type StepFileRules } from './requirements/step-rules.ts';
import { branchToAdopt, existingRunBranch, updateStoredRun, type WorkflowRun } from './workflow-run.ts';

/** How many steps one refusal lists, as the client truncates long messages. `complete` reports the later ones. */
const MAX_ROUTE_STEPS = 10;

/** A run that is under way. Pass a `checkout` to ask about a predicted state, such as a branch not yet made. */
export class ActiveRun {
  readonly name: string;
  readonly currentStep: WorkflowStep;
  /** The task that the current step is for. */
  readonly task: RunTask | undefined;
  readonly step: { id: string; name: string };
  /** The instruction that ends the current step. */
  readonly completeInstruction: string;
  readonly #inspectors = new Map<Checkout | undefined, ProjectInspector>();
  readonly #disallowedChanges = lazy(async () => {
    const disallowed = await disallowedChangeProblems(this.inspector(), this.currentStep);
    return disallowed.length ? disallowed : docsTaskProblems(this.inspector(), this.task);
  });

  constructor(
    private readonly project: Project,
    readonly stored: WorkflowRun,
    { step, task }: PlannedStep,
    /** The branch that the run adopted, while that branch exists. */
    readonly branch: string | undefined,
  ) {
    this.currentStep = step;
    this.task = task;
    this.name = stored.workflow.name;
    this.step = { id: step.id, name: step.name ?? step.id };
    this.completeInstruction = completeInstruction(step);
  }

  /** Whether `workflow-gate` could refuse some write at this step. */
  get limitsWrites(): boolean {
    const [, ...later] = remainingSteps(this.stored.workflow, this.stored.state);
    return Boolean(this.currentStep.allow) || later.some(({ step }) => step.completion?.require_files?.length);
  }

  /** Everything that must be fixed before the current step can be completed. */
  async unmetRequirements(checkout = this.project.checkout): Promise<UnmetRequirement[]> {
    const problem = await this.#overridingProblem(checkout);
    return problem ? [problem] : [...(await this.blockers(checkout)), ...(await this.unmetCompletion(checkout))];
  }

  /** What must be fixed before the current step can be attempted: disallowed changes, and its `gate`. */
  async blockers(checkout = this.project.checkout): Promise<UnmetRequirement[]> {
    const problem = await this.#overridingProblem(checkout);
    return problem ? [problem] : [...(await this.#disallowedChanges()), ...(await this.unmetGate(checkout))];
  }

  unmetCompletion(checkout = this.project.checkout): Promise<UnmetRequirement[]> {
    return this.#unmet(['completion'], checkout);
  }

  /** A halt, a pause or the wrong branch. It is reported alone, as nothing else can be fixed before it. */
  async #overridingProblem(checkout?: Checkout): Promise<UnmetRequirement | undefined> {
    const wait = haltOrPauseProblem(this.stored.state);
    return wait ? { ...wait, awaitsPerson: true } : this.wrongBranchProblem(checkout);
  }

  /** The instruction that reopens a step. */
  goBackInstruction(step: WorkflowStep): string {
    return goBackInstruction(step.id);
  }

  /** The step whose `commands` reserve this command. Undefined once that step is done, which frees the command. */
  stepReservingCommand(effect: Effect): { step: WorkflowStep; command: string } | undefined {
    if (effect.kind !== 'run') return undefined;
    const { workflow, state } = this.stored;
    const reservations = workflow.steps.flatMap((step) =>
      (step.commands ?? []).filter((command) => runsCommand(effect, command)).map((command) => ({ step, command })),
    );
    // The longest prefix wins: finishing a step with `npm run deploy` must not free `npm run deploy prod` of another.
    const [reservation] = reservations.sort((a, b) => b.command.length - a.command.length);
    return reservation && !isStepDone(workflow, state, reservation.step.id) ? reservation : undefined;
  }

  unmetGate(checkout = this.project.checkout): Promise<Problem[]> {
    return this.#unmet(['gate'], checkout);
  }

  /** The work that remains, in order, until the step `goal` opens or, without a goal, until the run finishes. */
  async remainingWorkUntil(goal: WorkflowStep | undefined, checkout = this.project.checkout): Promise<Problem[]> {
    const problem = await this.#overridingProblem(checkout);
    if (problem) return [problem];
    // Subagents and the engine do the steps of such a workflow, so point to `next` instead of listing their work.
    if (goal !== this.currentStep && this.stored.workflow.steps.some(({ agent }) => agent)) {
      return [{ problem: 'The steps before that have to be done first.', next: run('strut-workflow', 'next') }];
    }
    const route = goal === this.currentStep ? [] : [...(await this.#disallowedChanges())];
    let { state } = this.stored;
    for (const planned of remainingSteps(this.stored.workflow, state).slice(0, MAX_ROUTE_STEPS)) {
      const { step } = planned;
      if (step === goal) return [...route, ...(await this.#unmet(['gate'], checkout, step, state))];
      route.push(...(await this.#unmet(['gate', 'completion'], checkout, step, state)));
      route.push({ problem: `Step ${step.id} has to end.`, next: completeInstruction(step) });
      state = markStepDone(state, planned, { endedAt: Date.now() });
    }
    return route;
  }

  async wrongBranchProblem(checkout = this.project.checkout): Promise<Problem | undefined> {
    const current = (await checkout?.branch())?.name;
    if (!this.branch || current === this.branch) return undefined;
    const problem = `Workflow ${this.name} runs on branch ${this.branch}, and this is ${current ?? 'a detached HEAD'}.`;
    return { problem, next: run('git', 'switch', this.branch) };
  }

  /** Which files each enabled step may change, split into the earlier steps, the current one and the later ones. */
  async fileRules(
    checkout = this.project.checkout,
  ): Promise<{ done: StepFileRules[]; now: StepFileRules; later: StepFileRules[] }> {
    const { workflow, state } = this.stored;
    const isEnabled = (step: WorkflowStep) =>
      !isConditional(step) || findPlannedStep(workflow, state, step.id)?.isEnabled;
    const steps = workflow.steps.filter(isEnabled);
    const all = await Promise.all(steps.map((step) => fileRulesForStep(step, this.inspector(checkout))));
    const position = steps.indexOf(this.currentStep);
    return { done: all.slice(0, position), now: all[position] as StepFileRules, later: all.slice(position + 1) };
  }

  /** Takes the checked-out branch as the run's own, if it is unprotected and the run has none. */
  async adoptBranch(): Promise<void> {
    const { store, root, checkout } = this.project;
    if (!(await branchToAdopt(this.stored, checkout))) return;
    await store.runs.withLock(root, async () => {
      const latest = store.runs.read<WorkflowRun>(root);
      const branch = latest && (await branchToAdopt(latest, checkout));
      if (!branch) return;
      await store.runs.write(root, { ...latest, branch });
      await recordRunEvent(this.project, `adopted branch ${branch}`, { move: 'adopt', workflow: this.name, branch });
    });
  }

  /** Ends a pause of `--step`. */
  async resume(): Promise<void> {
    if (this.stored.state.pausedAfter)
      await updateStoredRun(this.project, ({ state }) => ({ state: { ...state, pausedAfter: undefined } }));
  }

  async #unmet(phases: RequirementPhase[], checkout?: Checkout, step = this.currentStep, state = this.stored.state) {
    const inspector = this.inspector(checkout);
    return (await Promise.all(phases.map((phase) => unmetRequirements({ inspector, step, phase, state })))).flat();
  }

  /** Remembers what it reads, such as the code hash. Load the run again after changing files. */
  inspector(checkout = this.project.checkout): ProjectInspector {
    return getOrCompute(this.#inspectors, checkout, () => new ProjectInspector(this.project, this.stored, checkout));
  }
}

/** Reopens the first step whose files changed after their approval. Undoing that change restores the approval. */
function rewindStaleApprovals(inspector: ProjectInspector): WorkflowState {
  const { state, workflow } = inspector.run;
  const stale = state.visits.find(({ step }) => {
    const decision = decisionForStep(state, step);
    return decision && filesChangedSinceDecision(decision, inspector).length > 0;
  });
  return stale ? rewindTo(workflow, state, stale.step) : state;
}

/** Undefined if there is no run, or it has no step left. */
export async function toActiveRun(project: Project, stored: WorkflowRun | undefined): Promise<ActiveRun | undefined> {
  if (!stored || remainingSteps(stored.workflow, stored.state).length === 0) return undefined;
  const { checkout } = project;
  const branch = await existingRunBranch(stored, checkout);
  const isOnOtherBranch = branch && branch !== (await checkout?.branch())?.name;
  const state = isOnOtherBranch ? stored.state : rewindStaleApprovals(new ProjectInspector(project, stored, checkout));
  const [current] = remainingSteps(stored.workflow, state);
  return current && new ActiveRun(project, { ...stored, state }, current, branch);
}

export const loadActiveRun = async (project: Project): Promise<ActiveRun | undefined> =>
  toActiveRun(project, project.store.runs.read<WorkflowRun>(project.root));
