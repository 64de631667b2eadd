import { sample } from '../base/text.ts';
import { Checks } from '../checks/checks.ts';
import { readCode } from '../checks/code.ts';
import type { Action } from '../workflow/action.ts';

/** Gathers the evidence, which the step's requirements then judge. */
export const checks: Action = async ({ project, running, print, signal }) => {
  const { completion, on_fail } = running.current;
  const { require_checks: verbs = [], require_failing } = completion ?? {};
  const before = on_fail && (await readCode(project)).version;
  await new Checks(project).verify(require_failing ? [...verbs, 'test'] : verbs, {
    onOutput: print,
    signal,
    reuse: true,
  });
  // What a generator or a fixing linter wrote has to be reviewed too, and `on_fail` is the way back to a review.
  const rewritten = before ? (await readCode(project)).version.differingFrom(before) : [];
  if (!rewritten.length) return {};
  const problem = `The project's checks changed ${sample(rewritten)}, which no review has seen.`;
  return { problems: [{ problem, next: 'read that change, and leave it as it is if it is right' }] };
};
