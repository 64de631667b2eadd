// The files in .pipeline/, and who writes each.

import type { Workflow, WorkflowStep } from '../definition/workflow.ts';
import { agentsOf, outputsOfAgents, PIPELINE_DIR, type StepOutput } from '../outputs.ts';

export const REQUEST_FILE = `${PIPELINE_DIR}/request.md`;
export const CLASSIFICATION_FILE = `${PIPELINE_DIR}/classification.json`;
export const DIFF_FILE = `${PIPELINE_DIR}/diff.patch`;
export const PROOF_FILE = `${PIPELINE_DIR}/proof.md`;
export const MUST_NEVER_FILE = `${PIPELINE_DIR}/must-never.md`;
export const SCHEMAS_DIR = `${PIPELINE_DIR}/schemas`;

/** strut writes these itself, and agents may not change them. */
export const ENGINE_FILES = [REQUEST_FILE, CLASSIFICATION_FILE, DIFF_FILE, PROOF_FILE, MUST_NEVER_FILE, SCHEMAS_DIR];

export const MAX_OUTPUT_BYTES = 1 << 20;

export const usesPipelineDir = ({ steps }: Workflow): boolean =>
  steps.some((step) => step.completion?.require_contract || JSON.stringify(step).includes(`${PIPELINE_DIR}/`));

/** Every output that the step could have, whichever modifiers are on. */
export const possibleOutputs = (step: WorkflowStep): StepOutput[] => outputsOfAgents(step, agentsOf(step));

/** `classify` is the only action that writes an output. With any other, an agent must be allowed to write it. */
export const isOutputWrittenByEngine = ({ agent, run }: WorkflowStep): boolean =>
  !agent && [run].flat().includes('classify');

/** Tells the agent how to write an output so that strut records its author. */
export const writeOutputInstruction = ({ agent, file }: StepOutput, what = 'write'): string =>
  `${agent ? `have the agent ${agent.name} ` : ''}${what} \`${file}\` with the Write tool`;
