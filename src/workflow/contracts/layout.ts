// Which files in .pipeline/ are whose.

import type { Agent, Step, Workflow } from '../definition/workflow.ts';
import type { RunState } from '../machine/machine.ts';
import { type Output, outputsOf, PIPELINE } from '../outputs.ts';

export const REQUEST = `${PIPELINE}/request.md`;
export const CLASSIFICATION = `${PIPELINE}/classification.json`;
export const DIFF = `${PIPELINE}/diff.patch`;
export const MUST_NEVER = `${PIPELINE}/must-never.md`;
export const SCHEMAS = `${PIPELINE}/schemas`;

export const MAX_OUTPUT_BYTES = 1 << 20;

export const usesPipeline = ({ steps }: Workflow): boolean =>
  steps.some((step) => step.completion?.require_contract || JSON.stringify(step).includes(`${PIPELINE}/`));

/** The step's outputs under any modifiers. */
export function possibleOutputs(step: Step, state: RunState): Output[] {
  const modifiers = [step.agent ?? []].flat().flatMap((agent) => (agent as Agent).when ?? []);
  return outputsOf(step, { ...state, modifiers });
}

/** Of the actions only `classify` writes an output. Were the others' steps the engine's, nobody could meet them. */
export const isEngines = ({ agent, run }: Step): boolean => !agent && [run].flat().includes('classify');

/** How an output comes to be written in a way that counts. */
export const writing = ({ agent, file }: Output, what = 'write'): string =>
  `${agent ? `have the agent ${agent.name} ` : ''}${what} \`${file}\` with the Write tool`;
