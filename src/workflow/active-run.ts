import type { Effect } from '../effects/effect.ts';
import type { Project } from '../project/project.ts';
import type { Checkout } from '../project/repo/checkout.ts';
import { getOrCompute } from '../shared/lazy.ts';
import { type Problem, run } from '../shared/problem.ts';
import type { WorkflowStep } from './definition/workflow.ts';
import { findPlannedStep, isStepDone, type PlannedStep, remainingSteps, rewindTo } from './machine/plan.ts';
import {
  completeInstruction,
  decisionForStep,
  goBackInstruction,
  type RunTask,
  type WorkflowState,
} from './machine/state.ts';
import { haltOrPauseProblem, markStepDone } from './machine/transitions.ts';
import { filesChangedSinceDecision } from './requirements/approved-files.ts';
import { runsCommand } from './requirements/command-prefix.ts';
import { disallowedChangeProblems } from './requirements/disallowed-changes.ts';
import { ProjectInspector } from './requirements/project-inspector.ts';
import { type RequirementPhase, type UnmetRequirement, unmetRequirements } from './requirements/requirements.ts';
import { fileRulesForStep, type StepFileRules } from './requirements/step-rules.ts';
import { branchToAdopt, existingRunBranch, type WorkflowRun } from './workflow-run.ts';

/** The client cuts long messages. `complete` tells the rest of the way. */
const MAX_ROUTE_STEPS = 10;

/** A run that is under way. Methods that take a checkout judge that one, such as a branch yet to be made. */
export class ActiveRun {
  readonly name: string;
  readonly currentStep: WorkflowStep;
  /** The task that the current step is for. */
  readonly task: RunTask | undefined;
  readonly step: { id: string; name: string };
  /** The instruction that ends the current step. */
  readonly completeInstruction: string;
  readonly #observers = new Map<Checkout | undefined, ProjectInspector>();

  constructor(
    private readonly project: Project,
    readonly stored: WorkflowRun,
    place: PlannedStep,
    /** The branch that the run adopted, while that branch exists. */
    readonly branch: string | undefined,
  ) {
    const current = place.step;
    this.currentStep = current;
    this.task = place.task;
    this.name = stored.workflow.name;
    this.step = { id: current.id, name: current.name ?? current.id };
    this.completeInstruction = completeInstruction(current);
  }

  /** Whether `workflow-gate` could refuse some write at this step. */
  get limitsWrites(): boolean {
    const [, ...later] = remainingSteps(this.stored.workflow, this.stored.state);
    return Boolean(this.currentStep.allow) || later.some(({ step }) => step.completion?.require_files?.length);
  }

  /** All that stands between the current step and its completion. */
  async unmetRequirements(checkout = this.project.checkout): Promise<UnmetRequirement[]> {
    const held = await this.#hold(checkout);
    return held ? [held] : [...(await this.blockers(checkout)), ...(await this.unmetCompletion(checkout))];
  }

  /** What keeps the current step from even being tried. */
  async blockers(checkout = this.project.checkout): Promise<UnmetRequirement[]> {
    const held = await this.#hold(checkout);
    return held ? [held] : [...(await this.#strays()), ...(await this.unmetGate(checkout))];
  }

  unmetCompletion(checkout = this.project.checkout): Promise<UnmetRequirement[]> {
    return this.#unmet(['completion'], checkout);
  }

  /** Nothing else matters while the run waits for a person, and another branch's files say nothing about it. */
  async #hold(checkout?: Checkout): Promise<UnmetRequirement | undefined> {
    const wait = haltOrPauseProblem(this.stored.state);
    return wait ? { ...wait, awaitsPerson: true } : this.wrongBranchProblem(checkout);
  }

  /** The instruction that reopens a step. */
  goBackInstruction(step: WorkflowStep): string {
    return goBackInstruction(step.id);
  }

  /** The step that a command belongs to, unless one that is done has already let it go. */
  stepReservingCommand(effect: Effect): { step: WorkflowStep; command: string } | undefined {
    if (effect.kind !== 'run') return undefined;
    const { workflow, state } = this.stored;
    const claims = workflow.steps.flatMap((step) =>
      (step.commands ?? []).filter((command) => runsCommand(effect, command)).map((command) => ({ step, command })),
    );
    // The longest prefix decides, so `npm run deploy` in one step does not let `npm run deploy prod` go.
    const [claim] = claims.sort((a, b) => b.command.length - a.command.length);
    return claim && !isStepDone(workflow, state, claim.step.id) ? claim : undefined;
  }

  unmetGate(checkout = this.project.checkout): Promise<Problem[]> {
    return this.#unmet(['gate'], checkout);
  }

  /** All to do, in order, to open a later step or, with none given, to finish. */
  async remainingWorkUntil(goal: WorkflowStep | undefined, checkout = this.project.checkout): Promise<Problem[]> {
    const held = await this.#hold(checkout);
    if (held) return [held];
    // Other agents and the engine do such steps, so only the engine can tell the way.
    if (goal !== this.currentStep && this.stored.workflow.steps.some(({ agent }) => agent)) {
      return [{ problem: 'The steps before that have to be done first.', next: run('strut-workflow', 'next') }];
    }
    const route = goal === this.currentStep ? [] : await this.#strays();
    let { state } = this.stored;
    for (const place of remainingSteps(this.stored.workflow, state).slice(0, MAX_ROUTE_STEPS)) {
      const { step } = place;
      if (step === goal) return [...route, ...(await this.#unmet(['gate'], checkout, step, state))];
      route.push(...(await this.#unmet(['gate', 'completion'], checkout, step, state)));
      route.push({ problem: `Step ${step.id} has to end.`, next: completeInstruction(step) });
      state = markStepDone(state, place, { endedAt: Date.now() });
    }
    return route;
  }

  async wrongBranchProblem(checkout = this.project.checkout): Promise<Problem | undefined> {
    const here = (await checkout?.branch())?.name;
    if (!this.branch || here === this.branch) return undefined;
    return {
      problem: `Workflow ${this.name} runs on branch ${this.branch}, and this is ${here ?? 'a detached HEAD'}.`,
      next: run('git', 'switch', this.branch),
    };
  }

  async fileRules(
    checkout = this.project.checkout,
  ): Promise<{ done: StepFileRules[]; now: StepFileRules; later: StepFileRules[] }> {
    const { workflow, state } = this.stored;
    const isOn = ({ id, when }: WorkflowStep) => !when || findPlannedStep(workflow, state, id)?.isEnabled;
    const steps = workflow.steps.filter(isOn);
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
      const detail = { move: 'adopt', workflow: this.name, branch };
      await this.project.audit({ kind: 'workflow', summary: `${this.name} adopted branch ${branch}`, detail });
    });
  }

  /** Ends a pause of `--step`. */
  async resume(): Promise<void> {
    const { runs } = this.project.store;
    if (!this.stored.state.pausedAfter) return;
    await runs.withLock(this.project.root, async () => {
      const latest = runs.read<WorkflowRun>(this.project.root);
      if (latest)
        await runs.write(this.project.root, { ...latest, state: { ...latest.state, pausedAfter: undefined } });
    });
  }

  #strays(): Promise<Problem[]> {
    return disallowedChangeProblems(this.inspector(), this.currentStep);
  }

  async #unmet(
    parts: RequirementPhase[],
    checkout?: Checkout,
    step = this.currentStep,
    state = this.stored.state,
  ): Promise<Problem[]> {
    const observer = this.inspector(checkout);
    return (
      await Promise.all(parts.map((part) => unmetRequirements({ inspector: observer, step, phase: part, state })))
    ).flat();
  }

  inspector(checkout = this.project.checkout): ProjectInspector {
    return getOrCompute(this.#observers, checkout, () => new ProjectInspector(this.project, this.stored, checkout));
  }
}

/** The state once the first step whose approved files have changed is reopened. It is worked out, never stored. */
function lessStaleApprovals(observer: ProjectInspector): WorkflowState {
  const { state, workflow } = observer.run;
  const stale = state.visits.find(({ step }) => {
    const decision = decisionForStep(state, step);
    return decision && filesChangedSinceDecision(decision, observer).length > 0;
  });
  return stale ? rewindTo(workflow, state, stale.step) : state;
}

export async function toActiveRun(project: Project, stored: WorkflowRun | undefined): Promise<ActiveRun | undefined> {
  if (!stored || remainingSteps(stored.workflow, stored.state).length === 0) return undefined;
  const { checkout } = project;
  const branch = await existingRunBranch(stored, checkout);
  const isAway = branch && branch !== (await checkout?.branch())?.name;
  const state = isAway ? stored.state : lessStaleApprovals(new ProjectInspector(project, stored, checkout));
  const [current] = remainingSteps(stored.workflow, state);
  return current && new ActiveRun(project, { ...stored, state }, current, branch);
}

export const loadActiveRun = async (project: Project): Promise<ActiveRun | undefined> =>
  toActiveRun(project, project.store.runs.read<WorkflowRun>(project.root));
