import { type Problem, write } from '../base/problem.ts';
import { placed } from '../specs/finding.ts';
import { lintSpec } from '../specs/lint.ts';
import { renderMatrix } from '../specs/render.ts';
import { traceSpec } from '../specs/trace.ts';
import type { Action } from '../workflow/action.ts';
import { isOn } from '../workflow/outputs.ts';

const unwritten = (document: string): Problem[] => [
  { problem: 'The run has no spec.', next: write(document, 'EARS requirements and their acceptance criteria') },
];

export const specLint: Action = async ({ project, running }) => {
  const { document, written } = await running.observer().spec();
  if (written) return { problems: lintSpec(project, document).findings.map(placed) };
  return { problems: running.current.completion?.require_spec ? [] : unwritten(document) };
};

export const trace: Action = async ({ project, running, print }) => {
  const { document, written } = await running.observer().spec();
  if (!written) return { problems: unwritten(document) };
  const traced = await traceSpec(project, document, { trust: isOn(running.stored.state, ['trust']) });
  print(`${renderMatrix(traced)}\n`);
  // The step's own requirement would say the same of the tests' result.
  const isRequired = running.current.completion?.require_checks?.includes('test');
  return { problems: traced.gaps.filter((gap) => !(isRequired && gap === traced.unproven)) };
};
