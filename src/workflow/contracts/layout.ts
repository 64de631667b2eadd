// Which files in .pipeline/ are whose.

import type { StepAgent, Workflow, WorkflowStep } from '../definition/workflow.ts';
import type { WorkflowState } from '../machine/state.ts';
import { PIPELINE_DIR, type StepOutput, stepOutputs } from '../outputs.ts';

export const REQUEST_FILE = `${PIPELINE_DIR}/request.md`;
export const CLASSIFICATION_FILE = `${PIPELINE_DIR}/classification.json`;
export const DIFF_FILE = `${PIPELINE_DIR}/diff.patch`;
export const MUST_NEVER_FILE = `${PIPELINE_DIR}/must-never.md`;
export const SCHEMAS_DIR = `${PIPELINE_DIR}/schemas`;

export const MAX_OUTPUT_BYTES = 1 << 20;

export const usesPipelineDir = ({ steps }: Workflow): boolean =>
  steps.some((step) => step.completion?.require_contract || JSON.stringify(step).includes(`${PIPELINE_DIR}/`));

/** The step's outputs under any modifiers. */
export function possibleOutputs(step: WorkflowStep, state: WorkflowState): StepOutput[] {
  const modifiers = [step.agent ?? []].flat().flatMap((agent) => (agent as StepAgent).when ?? []);
  return stepOutputs(step, { ...state, modifiers });
}

/** Of the actions only `classify` writes an output. Were the others' steps the engine's, nobody could meet them. */
export const isOutputWrittenByEngine = ({ agent, run }: WorkflowStep): boolean =>
  !agent && [run].flat().includes('classify');

/** How an output comes to be written in a way that counts. */
export const writeOutputInstruction = ({ agent, file }: StepOutput, what = 'write'): string =>
  `${agent ? `have the agent ${agent.name} ` : ''}${what} \`${file}\` with the Write tool`;
