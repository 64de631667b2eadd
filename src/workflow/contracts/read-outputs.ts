// Reads the outputs of earlier steps.
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { readText } from '../../shared/files.ts';
import { tryParseJson } from '../../shared/json.ts';
import { type StepOutput, stepOutputs } from '../outputs.ts';
import type { WorkflowRun } from '../workflow-run.ts';
import { StepOutputStore } from './output-store.ts';

/** The content of an output that has met its contract, as its author wrote it. Empty where there is none. */
export function readStepOutput(project: Project, { file }: StepOutput): Record<string, unknown> {
  const text = new StepOutputStore(project).read(file)?.text ?? readText(join(project.root, file));
  return tryParseJson(text?.replace(/^\uFEFF/, '')) ?? {};
}

/** The content of each output of the run that has this contract and has been written. */
export const readOutputsByContract = <Content>(project: Project, run: WorkflowRun, contract: string): Content[] =>
  run.workflow.steps
    .flatMap((step) => stepOutputs(step, run.state))
    .flatMap((output) => (output.contract === contract ? [readStepOutput(project, output)] : []))
    .filter((content) => Object.keys(content).length > 0) as Content[];
