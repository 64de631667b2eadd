// What a run's agents have written, for commit messages and the pull request.
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../shared/files.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { terminalSafe } from '../../shared/text.ts';
import type { IntentOutput } from '../contracts/output-types.ts';
import { readStepOutput } from '../contracts/unmet-contracts.ts';
import { type StepOutput, stepOutputs } from '../outputs.ts';
import { topicSlug, type WorkflowRun } from '../workflow-run.ts';

/** The files under this contract, from the steps that stand completed. */
export function completedOutputs<Content>(
  project: Project,
  { workflow, state }: WorkflowRun,
  contract: string,
): (StepOutput & { step: string; content: Content })[] {
  return workflow.steps
    .filter(
      ({ id, completion }) => completion?.require_contract === contract && state.visits.some(({ step }) => step === id),
    )
    .flatMap((step) => stepOutputs(step, state).map((output) => ({ ...output, step: step.id })))
    .filter(({ file }) => statOf(join(project.root, file)))
    .map((output) => ({ ...output, content: readStepOutput(project, output) as Content }));
}

export const readIntent = (project: Project, run: WorkflowRun): IntentOutput | undefined =>
  completedOutputs<IntentOutput>(project, run, 'intent').at(-1)?.content;

export const changeTitle = (project: Project, run: WorkflowRun): string =>
  readIntent(project, run)?.title ?? run.change ?? topicSlug(run);

export function truncateWithEllipsis(text: string, most: number): string {
  const chars = [...text];
  return chars.length > most
    ? `${chars
        .slice(0, most - 1)
        .join('')
        .trimEnd()}…`
    : text;
}

/** One line, fit to leave the machine. */
export const sanitizeForPublishing = async (text: string): Promise<string> =>
  terminalSafe(await maskSecrets(text)).trim();
