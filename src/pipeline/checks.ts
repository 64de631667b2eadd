import { Checks } from '../checks/checks.ts';
import type { Action } from '../workflow/action.ts';

/** Only gathers the evidence: the step's requirements judge it. */
export const checks: Action = async ({ project, running, print, signal }) => {
  const { require_checks: verbs = [], require_failing } = running.current.completion ?? {};
  await new Checks(project).verify(require_failing ? [...verbs, 'test'] : verbs, {
    onOutput: print,
    signal,
    reuse: true,
  });
  return {};
};
