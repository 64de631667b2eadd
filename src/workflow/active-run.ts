import { remember } from '../base/lazy.ts';
import { type Problem, run } from '../base/problem.ts';
import type { Effect } from '../effects/effect.ts';
import type { Project } from '../project/project.ts';
import type { Checkout } from '../repo/checkout.ts';
import type { Step } from './definition/workflow.ts';
import { completing, decisionOn, goingBack, type RunState, type RunTask } from './machine/machine.ts';
import { isDone, type Place, placeOf, placesAhead, rewound } from './machine/plan.ts';
import { past, waiting } from './machine/transitions.ts';
import { changedAfter } from './requirements/approved-files.ts';
import { runsCommand } from './requirements/commands.ts';
import { Observer } from './requirements/observer.ts';
import { type Part, type Unmet, unmetRequirements } from './requirements/requirements.ts';
import { rulesOf, type StepRules } from './requirements/step-rules.ts';
import { unmetAllowance } from './requirements/strays.ts';
import { branchToAdopt, livingBranch, type Run } from './run.ts';

/** The client cuts long messages. `complete` tells the rest of the way. */
const MAX_ROUTE_STEPS = 10;

/** A run that is under way. Methods that take a checkout judge that one, such as a branch yet to be made. */
export class ActiveRun {
  readonly name: string;
  readonly current: Step;
  /** The task that the current step is for. */
  readonly task: RunTask | undefined;
  readonly step: { id: string; name: string };
  /** The instruction that ends the current step. */
  readonly completing: string;
  readonly #observers = new Map<Checkout | undefined, Observer>();

  constructor(
    private readonly project: Project,
    readonly stored: Run,
    place: Place,
    /** The branch that the run adopted, while that branch exists. */
    readonly branch: string | undefined,
  ) {
    const current = place.step;
    this.current = current;
    this.task = place.task;
    this.name = stored.workflow.name;
    this.step = { id: current.id, name: current.name ?? current.id };
    this.completing = completing(current);
  }

  /** Whether `workflow-gate` could refuse some write at this step. */
  get limitsWrites(): boolean {
    const [, ...later] = placesAhead(this.stored.workflow, this.stored.state);
    return Boolean(this.current.allow) || later.some(({ step }) => step.completion?.require_files?.length);
  }

  /** All that stands between the current step and its completion. */
  async missing(checkout = this.project.checkout): Promise<Unmet[]> {
    const held = await this.#hold(checkout);
    return held ? [held] : [...(await this.blockers(checkout)), ...(await this.unmetCompletion(checkout))];
  }

  /** What keeps the current step from even being tried. */
  async blockers(checkout = this.project.checkout): Promise<Unmet[]> {
    const held = await this.#hold(checkout);
    return held ? [held] : [...(await this.#strays()), ...(await this.unmetGate(checkout))];
  }

  unmetCompletion(checkout = this.project.checkout): Promise<Unmet[]> {
    return this.#unmet(['completion'], checkout);
  }

  /** Nothing else matters while the run waits for a person, and another branch's files say nothing about it. */
  async #hold(checkout?: Checkout): Promise<Unmet | undefined> {
    const wait = waiting(this.stored.state);
    return wait ? { ...wait, awaitsPerson: true } : this.offBranch(checkout);
  }

  /** The instruction that reopens a step. */
  goingBack(step: Step): string {
    return goingBack(step.id);
  }

  /** The step that a command belongs to, unless one that is done has already let it go. */
  stepHolding(effect: Effect): { step: Step; command: string } | undefined {
    if (effect.kind !== 'run') return undefined;
    const { workflow, state } = this.stored;
    const claims = workflow.steps.flatMap((step) =>
      (step.commands ?? []).filter((command) => runsCommand(effect, command)).map((command) => ({ step, command })),
    );
    // The longest prefix decides, so `npm run deploy` in one step does not let `npm run deploy prod` go.
    const [claim] = claims.sort((a, b) => b.command.length - a.command.length);
    return claim && !isDone(workflow, state, claim.step.id) ? claim : undefined;
  }

  unmetGate(checkout = this.project.checkout): Promise<Problem[]> {
    return this.#unmet(['gate'], checkout);
  }

  /** All to do, in order, to open a later step or, with none given, to finish. */
  async routeTo(goal: Step | undefined, checkout = this.project.checkout): Promise<Problem[]> {
    const held = await this.#hold(checkout);
    if (held) return [held];
    // Other agents and the engine do such steps, so only the engine can tell the way.
    if (goal !== this.current && this.stored.workflow.steps.some(({ agent }) => agent)) {
      return [{ problem: 'The steps before that have to be done first.', next: run('strut-workflow', 'next') }];
    }
    const route = goal === this.current ? [] : await this.#strays();
    let { state } = this.stored;
    for (const place of placesAhead(this.stored.workflow, state).slice(0, MAX_ROUTE_STEPS)) {
      const { step } = place;
      if (step === goal) return [...route, ...(await this.#unmet(['gate'], checkout, step, state))];
      route.push(...(await this.#unmet(['gate', 'completion'], checkout, step, state)));
      route.push({ problem: `Step ${step.id} has to end.`, next: completing(step) });
      state = past(state, place, { endedAt: Date.now() });
    }
    return route;
  }

  async offBranch(checkout = this.project.checkout): Promise<Problem | undefined> {
    const here = (await checkout?.branch())?.name;
    if (!this.branch || here === this.branch) return undefined;
    return {
      problem: `Workflow ${this.name} runs on branch ${this.branch}, and this is ${here ?? 'a detached HEAD'}.`,
      next: run('git', 'switch', this.branch),
    };
  }

  async rules(checkout = this.project.checkout): Promise<{ done: StepRules[]; now: StepRules; later: StepRules[] }> {
    const { workflow, state } = this.stored;
    const isOn = ({ id, when }: Step) => !when || placeOf(workflow, state, id)?.isOn;
    const steps = workflow.steps.filter(isOn);
    const all = await Promise.all(steps.map((step) => rulesOf(step, this.observer(checkout))));
    const position = steps.indexOf(this.current);
    return { done: all.slice(0, position), now: all[position] as StepRules, later: all.slice(position + 1) };
  }

  /** Takes the checked-out branch as the run's own, if it is unprotected and the run has none. */
  async adoptBranch(): Promise<void> {
    const { workspace, root, checkout } = this.project;
    if (!(await branchToAdopt(this.stored, checkout))) return;
    await workspace.store.runs.locked(root, async () => {
      const latest = workspace.store.runs.read<Run>(root);
      const branch = latest && (await branchToAdopt(latest, checkout));
      if (!branch) return;
      await workspace.store.runs.write(root, { ...latest, branch });
      const detail = { move: 'adopt', workflow: this.name, branch };
      await this.project.audit({ kind: 'workflow', summary: `${this.name} adopted branch ${branch}`, detail });
    });
  }

  /** Ends a pause of `--step`. */
  async resume(): Promise<void> {
    const { runs } = this.project.workspace.store;
    if (!this.stored.state.pausedAfter) return;
    await runs.locked(this.project.root, async () => {
      const latest = runs.read<Run>(this.project.root);
      if (latest)
        await runs.write(this.project.root, { ...latest, state: { ...latest.state, pausedAfter: undefined } });
    });
  }

  #strays(): Promise<Problem[]> {
    return unmetAllowance(this.observer(), this.current);
  }

  async #unmet(parts: Part[], checkout?: Checkout, step = this.current, state = this.stored.state): Promise<Problem[]> {
    const observer = this.observer(checkout);
    return (await Promise.all(parts.map((part) => unmetRequirements({ observer, step, part, state })))).flat();
  }

  observer(checkout = this.project.checkout): Observer {
    return remember(this.#observers, checkout, () => new Observer(this.project, this.stored, checkout));
  }
}

/** The state once the first step whose approved files have changed is reopened. It is worked out, never stored. */
function lessStaleApprovals(observer: Observer): RunState {
  const { state, workflow } = observer.run;
  const stale = state.visits.find(({ step }) => {
    const decision = decisionOn(state, step);
    return decision && changedAfter(decision, observer).length > 0;
  });
  return stale ? rewound(workflow, state, stale.step) : state;
}

export async function activate(project: Project, stored: Run | undefined): Promise<ActiveRun | undefined> {
  if (!stored || placesAhead(stored.workflow, stored.state).length === 0) return undefined;
  const { checkout } = project;
  const branch = await livingBranch(stored, checkout);
  const isAway = branch && branch !== (await checkout?.branch())?.name;
  const state = isAway ? stored.state : lessStaleApprovals(new Observer(project, stored, checkout));
  const [current] = placesAhead(stored.workflow, state);
  return current && new ActiveRun(project, { ...stored, state }, current, branch);
}

export const activeRun = async (project: Project): Promise<ActiveRun | undefined> =>
  activate(project, project.workspace.store.runs.read<Run>(project.root));
