import { sample } from '../../shared/text.ts';
import { loadCheckableCode } from '../checks/checkable-code.ts';
import { Checks } from '../checks/checks.ts';
import type { StepAction } from '../step-action.ts';

/** Runs the checks that the step requires. Its completion requirements then read the recorded results. */
export const checksAction: StepAction = async ({ project, activeRun, print, signal }) => {
  const { completion, on_fail } = activeRun.currentStep;
  const { require_checks: verbs = [], require_failing } = completion ?? {};
  const before = on_fail && (await loadCheckableCode(project)).version;
  const wanted = require_failing ? [...verbs, 'test' as const] : verbs;
  await new Checks(project).verify(wanted, { onOutput: print, signal, reuse: true });
  // Files that a generator or an auto-fixing linter wrote need a review too, and `on_fail` leads back to one.
  const rewritten = before ? (await loadCheckableCode(project)).version.pathsDifferingFrom(before) : [];
  if (!rewritten.length) return {};
  const problem = `The project's checks changed ${sample(rewritten)}, which no review has seen.`;
  return { problems: [{ problem, next: 'read that change, and leave it as it is if it is right' }] };
};
