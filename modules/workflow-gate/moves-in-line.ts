// In `strut-workflow complete && …`, what follows runs only if the step has ended, and so belongs to the next step.

import type { Effect } from '../../src/effects/effect.ts';
import { needsSuccessOf, type StrutCall, strutCallsIn } from '../../src/effects/strut-commands.ts';
import type { GateContext } from '../../src/engine/gate.ts';
import type { Project } from '../../src/project/project.ts';
import { ActiveRun } from '../../src/workflow/active-run.ts';
import { isStepDone, planSteps, remainingSteps, rewindTo } from '../../src/workflow/machine/plan.ts';
import type { WorkflowState } from '../../src/workflow/machine/state.ts';
import { markStepDone } from '../../src/workflow/machine/transitions.ts';
import { isConditional } from '../../src/workflow/outputs.ts';

/** A stretch of a call's effects, which ends before `end`. `run` is absent once the workflow has finished. */
export interface Stretch {
  run: ActiveRun | undefined;
  end: number;
}

/** Undefined where the command could succeed and leave the run somewhere else: sent back, paused, or at an optional step. */
function stateAfter({ stored }: ActiveRun, { operands: [move, named] }: StrutCall): WorkflowState | undefined {
  const { workflow, state, stepwise } = stored;
  if (move === 'back')
    return named && isStepDone(workflow, state, named) ? rewindTo(workflow, state, named) : undefined;
  const [planned] = remainingSteps(workflow, state);
  if (!planned || (named && named !== planned.step.id)) return undefined;
  const { on_fail, on_verdict, agent } = planned.step;
  const plan = planSteps(workflow, state);
  const next = plan[plan.findIndex(({ key }) => key === planned.key) + 1];
  if (on_fail || on_verdict || (stepwise && agent) || (next && isConditional(next.step))) return undefined;
  return markStepDone(state, planned, { endedAt: Date.now() });
}

function runAfter(project: Project, run: ActiveRun, call: StrutCall): ActiveRun | undefined {
  const state = stateAfter(run, call);
  if (!state) return run;
  const [current] = remainingSteps(run.stored.workflow, state);
  return current && new ActiveRun(project, { ...run.stored, state }, current, run.branch);
}

/** Splits a call's effects by the step that the run would be at. */
export function stretchesOf({ project, effects, allEffects }: GateContext, start: ActiveRun): Stretch[] {
  const moves = strutCallsIn(effects, 'workflow').filter(({ operands }) => /^(complete|back)$/.test(operands[0] ?? ''));
  const after = new Map<StrutCall, ActiveRun | undefined>();
  const runAt = (effect: Effect) => {
    const move = moves.findLast(({ run }) => needsSuccessOf(run, effect, allEffects));
    return move ? after.get(move) : start;
  };
  for (const move of moves) {
    const before = runAt(move.run);
    after.set(move, before && runAfter(project, before, move));
  }
  const runs = effects.map(runAt);
  return runs.flatMap((run, at) => (at + 1 < runs.length && runs[at + 1] === run ? [] : { run, end: at + 1 }));
}
