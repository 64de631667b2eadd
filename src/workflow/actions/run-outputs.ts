// What a run's agents have written, for commit messages and the pull request.

import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../shared/files.ts';
import type { IntentOutput } from '../contracts/output-types.ts';
import { readStepOutput } from '../contracts/read-outputs.ts';
import { stepOutputs } from '../outputs.ts';
import type { WorkflowRun } from '../workflow-run.ts';

/** The output files of the completed steps that have this contract. */
export function completedOutputs<Content>(project: Project, { workflow, state }: WorkflowRun, contract: string) {
  const completed = new Set(state.visits.map(({ step }) => step));
  return workflow.steps
    .filter(({ id, completion }) => completion?.require_contract === contract && completed.has(id))
    .flatMap((step) => stepOutputs(step, state).map((output) => ({ ...output, step: step.id })))
    .filter(({ file }) => statOf(join(project.root, file)))
    .map((output) => ({ ...output, content: readStepOutput(project, output) as Content }));
}

export const readIntent = (project: Project, run: WorkflowRun): IntentOutput | undefined =>
  completedOutputs<IntentOutput>(project, run, 'intent').at(-1)?.content;
