// The state machine. It is pure: a definition, a state and facts go in, and the next state or a refusal comes out.
import { getOwnProperty } from '../../shared/own-property.ts';
import { formatProblem, type Problem, run } from '../../shared/problem.ts';
import { plural } from '../../shared/text.ts';
import type { StepRoute, Workflow } from '../definition/workflow.ts';
import { enabledAgents } from '../outputs.ts';
import { addElapsedTime, haltIfOverLimit, usageOf, withUsage } from './limits.ts';
import { isStepDone, type PlannedStep, remainingSteps } from './plan.ts';
import { reopenStep, routesOf } from './reopen.ts';
import {
  type CompletedStep,
  completeInstruction,
  goBackInstruction,
  type StepReopening,
  setModifiers,
  type WorkflowState,
} from './state.ts';

const PASSING_VERDICTS = ['PASS', 'READY', 'CAVEATS'];
/** How often a step may send the run back if its route sets no `rounds`, and how often an agent may reopen a step. */
const DEFAULT_ROUNDS = 3;

export interface StepFailure extends Problem {
  /** Where this failure sends the run, in place of the step's `on_fail`, and what is said there. */
  sendBack?: { route: StepRoute; reason: string };
}

export interface StepFacts extends Pick<CompletedStep, 'codeHash' | 'hashBeforeTruth' | 'result'> {
  now: number;
  /** Problems that refuse the completion outright, without taking a route. */
  unmet: Problem[];
  /** Failed actions and unmet completion requirements. They take the step's `on_fail` route, if it has one. */
  failed?: StepFailure[];
  verdicts?: { verdict: string; reason: string }[];
  /** The modifiers that the step's output files switch on or off. */
  sets?: Record<string, boolean>;
  /** For each modifier, the paths in the branch's diff that switch it on. */
  modifierPaths?: Record<string, string[]>;
  /** A hash of the code and the spec, to detect a round that changed nothing. */
  fingerprint?: string;
}

export type Transition = { state: WorkflowState } | { refused: Problem[] };

/** Undefined unless the run is waiting for a person because it is halted or paused. */
export function haltOrPauseProblem({ halt, pausedAfter }: WorkflowState): Problem | undefined {
  if (halt) {
    const ways = halt.startsWith('QUESTION:')
      ? '`strut reject --reason THEIR ANSWER`'
      : '`strut approve` to go on, or `strut reject --to STEP --reason …`';
    // The advice in the halt's reason cannot be followed until the person has lifted the halt.
    const reason = halt.replaceAll(' Next: ', ' To fix: ');
    return { problem: `The run has halted. ${reason}`, next: `stop, and ask the person to type ${ways}` };
  }
  if (!pausedAfter) return undefined;
  return { problem: `The run is paused after step ${pausedAfter}.`, next: 'stop, and wait for the person' };
}

/** Records a step as completed, and switches off the modifiers that its routes set when they send the run back. */
export function markStepDone(
  state: WorkflowState,
  { step, task, key }: PlannedStep,
  visit: Omit<CompletedStep, 'step'>,
): WorkflowState {
  const routeModifiers = routesOf(step).flatMap(({ sets }) => (sets ? [[sets, false]] : []));
  return {
    ...setModifiers(state, Object.fromEntries(routeModifiers)),
    visits: [...state.visits, { step: step.id, task: task?.id, ...visit }],
    passed: [...new Set(state.passed).add(key)],
    // An approval for one task must not carry over to the next.
    decisions: step.each ? state.decisions?.filter((decision) => decision.step !== step.id) : state.decisions,
  };
}

function sendBack(
  workflow: Workflow,
  state: WorkflowState,
  planned: PlannedStep,
  route: StepRoute,
  reason: string,
  facts: StepFacts,
): WorkflowState {
  const reopening = { by: reason.startsWith('QUESTION:') ? 'agent' : 'engine', reason, at: facts.now } as const;
  if (route === 'halt')
    return { ...reopenStep(workflow, state, { ...reopening, step: planned.step.id }), halt: reason };

  const { rounds, stuck } = usageOf(state);
  const count = (getOwnProperty(rounds, planned.key) ?? 0) + 1;
  const sight = `${planned.key} ${facts.fingerprint}`;
  const usage = {
    rounds: { ...rounds, [planned.key]: count },
    stuck: { sight, repeats: stuck?.sight === sight ? stuck.repeats + 1 : 0 },
  };
  const reopened = reopenStep(workflow, state, { ...reopening, step: route.goto });
  const back = withUsage(setModifiers(reopened, route.sets ? { [route.sets]: true } : {}), usage);
  const budget = route.rounds ?? DEFAULT_ROUNDS;
  const spent = budget ? `Step ${planned.step.id} has spent its budget of ${plural(budget, 'round')}. ` : '';
  return count > budget ? { ...back, halt: spent + reason } : back;
}

const isReview = ({ step }: PlannedStep): boolean => step.completion?.require_contract === 'review' && !step.run;

const reviewersOf = ({ step }: PlannedStep, state: WorkflowState) => enabledAgents(step, state).map(({ name }) => name);

/**
 * Marks a step as done. A review that would see the same work as before is not repeated: its pass stands, and after a
 * failure the run halts at the step that was to make the fix.
 */
function moveOn(workflow: Workflow, state: WorkflowState, planned: PlannedStep, facts: StepFacts): WorkflowState {
  const { now: endedAt, verdicts, codeHash, hashBeforeTruth, fingerprint, result } = facts;
  const judged = (verdict?: string) => ({ endedAt, verdict, ...(verdict && { codeHash, hashBeforeTruth }) });
  const done = markStepDone(state, planned, { ...judged(verdicts?.[0]?.verdict), result });
  if (isReview(planned))
    return { ...done, reviewed: { key: planned.key, fingerprint, agents: reviewersOf(planned, state) } };
  const [next] = remainingSteps(workflow, done);
  if (!next || !isReview(next) || !fingerprint) return done;
  if (usageOf(state).stuck?.sight === `${next.key} ${fingerprint}`)
    return { ...state, halt: `Step ${planned.step.id} changed nothing, so step ${next.step.id} would fail again.` };
  const { reviewed } = state;
  const isSameWork = reviewed?.fingerprint === fingerprint && (!next.task || reviewed.key === next.key);
  const reviewers = reviewersOf(next, done);
  const stands = isSameWork && reviewers.length > 0 && reviewers.every((name) => reviewed.agents.includes(name));
  return stands ? markStepDone(done, next, judged('PASS')) : done;
}

/** A modifier that a person set is not changed by an output file, nor by a path that was known when they set it. */
function applyModifiers(state: WorkflowState, { sets = {}, modifierPaths = {} }: StepFacts): WorkflowState {
  const { overrides = {} } = state;
  const fromContract = Object.entries(sets).filter(([name]) => !getOwnProperty(overrides, name));
  const fromDiff = Object.entries(modifierPaths).filter(([name, paths]) =>
    paths.some((path) => !getOwnProperty(overrides, name)?.includes(path)),
  );
  return setModifiers(state, Object.fromEntries([...fromContract, ...fromDiff.map(([name]) => [name, true])]));
}

/** Why the current step cannot be attempted. If the caller names a step, it must be the current one. */
export function completionBlockers(
  workflow: Workflow,
  state: WorkflowState,
  unmet: Problem[],
  named?: string,
): Problem[] {
  const [planned] = remainingSteps(workflow, state);
  if (!planned) return [{ problem: 'Every step is done.', next: run('strut-workflow', 'list') }];
  const wait = haltOrPauseProblem(state);
  if (wait) return [wait];
  if (named === undefined || named === planned.step.id) return unmet;
  const why = isStepDone(workflow, state, named) ? 'is already done' : 'is out of order';
  const problem = `Step ${named} ${why}: the current step is ${planned.step.id}.`;
  return [...unmet, { problem, next: completeInstruction(planned.step) }];
}

/** Ends the current step: the run moves on, goes back by one of the step's routes, or halts. */
export function completeTransition(
  workflow: Workflow,
  before: WorkflowState,
  facts: StepFacts,
  named?: string,
): Transition {
  const { now, unmet, failed = [], verdicts = [] } = facts;
  const [planned] = remainingSteps(workflow, before);
  const refused = completionBlockers(workflow, before, unmet, named);
  if (!planned || refused.length) return { refused };
  const { step } = planned;
  const failureRoute = failed.find((failure) => failure.sendBack)?.sendBack?.route ?? step.on_fail;
  if (failed.length && !failureRoute) return { refused: failed };

  const state = addElapsedTime(applyModifiers(before, facts), now, step.completion?.require_approval !== undefined);
  const objections = verdicts.filter(
    ({ verdict }) => getOwnProperty(step.on_verdict, verdict) ?? !PASSING_VERDICTS.includes(verdict),
  );
  const routes = objections.map(({ verdict }) => getOwnProperty(step.on_verdict, verdict) ?? 'halt');
  const route = failed.length ? failureRoute : routes.includes('halt') ? 'halt' : routes[0];
  const question = failed.filter(({ sendBack }) => sendBack?.reason.startsWith('QUESTION:'));
  const failures = (question.length ? question : failed).map(
    (failure) => failure.sendBack?.reason ?? formatProblem(failure),
  );
  const reason = [...failures, ...objections.map((objection) => objection.reason)].join('\n');
  const next = route
    ? sendBack(workflow, state, planned, route, reason, facts)
    : moveOn(workflow, state, planned, facts);
  return { state: remainingSteps(workflow, next).length ? haltIfOverLimit(workflow, next) : next };
}

/** Reopens a completed step. An agent may do so only a few times for each step, and not while the run is halted. */
export function backTransition(
  workflow: Workflow,
  state: WorkflowState,
  reopening: StepReopening,
  unmet: Problem[],
): Transition {
  const { step: id, by } = reopening;
  const wait = by === 'agent' && haltOrPauseProblem(state);
  if (wait) return { refused: [wait] };
  if (!isStepDone(workflow, state, id))
    return { refused: [{ problem: `Step ${id} is not done yet.`, next: run('strut-workflow', 'status') }] };
  const used = state.reopenings?.filter((earlier) => earlier.step === id && earlier.by === 'agent').length ?? 0;
  if (by === 'agent' && used >= DEFAULT_ROUNDS) {
    const problem = `Step ${id} has been reopened ${used} times, which is its budget.`;
    const next = `stop, and ask the person to ${goBackInstruction(id)} in their own terminal`;
    return { refused: [{ problem, next }] };
  }
  return unmet.length > 0 ? { refused: unmet } : { state: reopenStep(workflow, state, reopening) };
}
