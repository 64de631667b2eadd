import { sample } from '../../shared/text.ts';
import { loadCheckableCode } from '../checks/checkable-code.ts';
import { Checks } from '../checks/checks.ts';
import type { StepAction } from '../step-action.ts';

/** Gathers the evidence, which the step's requirements then judge. */
export const checksAction: StepAction = async ({ project, activeRun: running, print, signal }) => {
  const { completion, on_fail } = running.currentStep;
  const { require_checks: verbs = [], require_failing } = completion ?? {};
  const before = on_fail && (await loadCheckableCode(project)).version;
  await new Checks(project).verify(require_failing ? [...verbs, 'test'] : verbs, {
    onOutput: print,
    signal,
    reuse: true,
  });
  // What a generator or a fixing linter wrote has to be reviewed too, and `on_fail` is the way back to a review.
  const rewritten = before ? (await loadCheckableCode(project)).version.pathsDifferingFrom(before) : [];
  if (!rewritten.length) return {};
  const problem = `The project's checks changed ${sample(rewritten)}, which no review has seen.`;
  return { problems: [{ problem, next: 'read that change, and leave it as it is if it is right' }] };
};
