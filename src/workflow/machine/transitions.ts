// The state machine. It is pure: (definition, state, evidence) → next.
import { getOwnProperty } from '../../shared/own-property.ts';
import { formatProblem, type Problem, run } from '../../shared/problem.ts';
import { plural } from '../../shared/text.ts';
import type { StepRoute, Workflow, WorkflowStep } from '../definition/workflow.ts';
import { addElapsedTime, haltIfOverLimit, usageOf, withUsage } from './limits.ts';
import { isStepDone, type PlannedStep, remainingSteps, rewindTo } from './plan.ts';
import {
  type CompletedStep,
  completeInstruction,
  goBackInstruction,
  type StepReopening,
  setModifiers,
  type WorkflowState,
} from './state.ts';

const PASSING = ['PASS', 'READY', 'CAVEATS'];
/** How often a step may send the run back, and an agent may reopen one, where the workflow does not say. */
const ROUNDS = 3;

export interface StepFacts extends Pick<CompletedStep, 'codeHash' | 'hashBeforeTruth' | 'result'> {
  now: number;
  /** What keeps the step from being judged at all. */
  unmet: Problem[];
  /** What the step was to bring about and has not. `on_fail` answers these. */
  failed?: Problem[];
  verdicts?: { verdict: string; reason: string }[];
  /** Modifiers from the step's contract. */
  sets?: Record<string, boolean>;
  /** Paths in the real diff that call for a modifier. */
  touched?: Record<string, string[]>;
  /** Differs whenever the work does. */
  fingerprint?: string;
}

export type Transition = { state: WorkflowState } | { refused: Problem[] };

export function haltOrPauseProblem({ halt, pausedAfter }: WorkflowState): Problem | undefined {
  if (halt) {
    const ways = '`strut approve` to go on, or `strut reject --to STEP --reason …`';
    return { problem: `The run has halted. ${halt}`, next: `stop, and ask the person to type ${ways}` };
  }
  return pausedAfter
    ? { problem: `The run is paused after step ${pausedAfter}.`, next: 'stop, and wait for the person' }
    : undefined;
}

export const reopenStep = (workflow: Workflow, state: WorkflowState, reopening: StepReopening): WorkflowState => ({
  ...rewindTo(workflow, state, reopening.step),
  reopenings: [...(state.reopenings ?? []), reopening],
});

const routesOf = ({ on_verdict = {}, on_fail }: WorkflowStep): StepRoute[] => [
  ...Object.values(on_verdict),
  ...(on_fail ? [on_fail] : []),
];

export function markStepDone(
  state: WorkflowState,
  { step, task, key }: PlannedStep,
  visit: Omit<CompletedStep, 'step'>,
): WorkflowState {
  const detours = routesOf(step).flatMap((route) =>
    route !== 'halt' && route.sets ? [[route.sets, false] as const] : [],
  );
  return {
    ...setModifiers(state, Object.fromEntries(detours)),
    visits: [...state.visits, { step: step.id, task: task?.id, ...visit }],
    passed: [...new Set(state.passed).add(key)],
    // An approval of one task is none of the next.
    decisions: step.each ? state.decisions?.filter((decision) => decision.step !== step.id) : state.decisions,
  };
}

function sentBack(
  workflow: Workflow,
  state: WorkflowState,
  place: PlannedStep,
  route: StepRoute,
  reason: string,
  evidence: StepFacts,
): WorkflowState {
  const reopening = { by: 'engine', reason, at: evidence.now } as const;
  if (route === 'halt') return { ...reopenStep(workflow, state, { ...reopening, step: place.step.id }), halt: reason };

  const { rounds, stuck } = usageOf(state);
  const count = (getOwnProperty(rounds, place.key) ?? 0) + 1;
  const sight = `${place.key} ${evidence.fingerprint}`;
  const usage = {
    rounds: { ...rounds, [place.key]: count },
    stuck: { sight, repeats: stuck?.sight === sight ? stuck.repeats + 1 : 0 },
  };
  const back = withUsage(
    setModifiers(
      reopenStep(workflow, state, { ...reopening, step: route.goto }),
      route.sets ? { [route.sets]: true } : {},
    ),
    usage,
  );
  const budget = route.rounds ?? ROUNDS;
  const spent = budget ? `Step ${place.step.id} has spent its budget of ${plural(budget, 'round')}. ` : '';
  return count > budget ? { ...back, halt: spent + reason } : back;
}

/** A person's word stands against a contract, and against the diff as far as they knew of it. */
function withModifiers(state: WorkflowState, { sets = {}, touched = {} }: StepFacts): WorkflowState {
  const { overrides = {} } = state;
  const fromContract = Object.entries(sets).filter(([name]) => !getOwnProperty(overrides, name));
  const fromDiff = Object.entries(touched).filter(([name, paths]) =>
    paths.some((path) => !getOwnProperty(overrides, name)?.includes(path)),
  );
  return setModifiers(state, Object.fromEntries([...fromContract, ...fromDiff.map(([name]) => [name, true])]));
}

/** Why the current step cannot even be tried. Where the caller names a step, it must be the current one. */
export function completionBlockers(
  workflow: Workflow,
  state: WorkflowState,
  unmet: Problem[],
  named?: string,
): Problem[] {
  const [place] = remainingSteps(workflow, state);
  if (!place) return [{ problem: 'Every step is done.', next: run('strut-workflow', 'list') }];
  const wait = haltOrPauseProblem(state);
  if (wait) return [wait];
  if (named === undefined || named === place.step.id) return unmet;
  const standing = isStepDone(workflow, state, named) ? 'is already done' : 'is out of order';
  return [
    ...unmet,
    {
      problem: `Step ${named} ${standing}: the current step is ${place.step.id}.`,
      next: completeInstruction(place.step),
    },
  ];
}

/** Ends the current step: on to the next, back by one of its routes, or to a halt. */
export function completeTransition(
  workflow: Workflow,
  before: WorkflowState,
  evidence: StepFacts,
  named?: string,
): Transition {
  const { now, unmet, failed = [], verdicts = [], codeHash, hashBeforeTruth, result } = evidence;
  const [place] = remainingSteps(workflow, before);
  const refused = completionBlockers(workflow, before, unmet, named);
  if (!place || refused.length) return { refused };
  const { step } = place;
  if (failed.length && !step.on_fail) return { refused: failed };

  const state = addElapsedTime(withModifiers(before, evidence), now, step.completion?.require_approval !== undefined);
  const objections = verdicts.filter(
    ({ verdict }) => getOwnProperty(step.on_verdict, verdict) ?? !PASSING.includes(verdict),
  );
  const routes = objections.map(({ verdict }) => getOwnProperty(step.on_verdict, verdict) ?? 'halt');
  const route = failed.length ? step.on_fail : routes.includes('halt') ? 'halt' : routes[0];
  const reason = [...failed.map(formatProblem), ...objections.map((objection) => objection.reason)].join('\n');
  const verdict = verdicts[0]?.verdict;
  const next = route
    ? sentBack(workflow, state, place, route, reason, evidence)
    : markStepDone(state, place, { endedAt: now, verdict, ...(verdict && { codeHash, hashBeforeTruth }), result });
  return { state: remainingSteps(workflow, next).length ? haltIfOverLimit(workflow, next) : next };
}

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
  if (by === 'agent' && used >= ROUNDS) {
    const problem = `Step ${id} has been reopened ${used} times, which is its budget.`;
    return {
      refused: [{ problem, next: `stop, and ask the person to ${goBackInstruction(id)} in their own terminal` }],
    };
  }
  return unmet.length > 0 ? { refused: unmet } : { state: reopenStep(workflow, state, reopening) };
}
