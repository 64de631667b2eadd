// What a run's agents have written, for commit messages and the pull request.
import { join } from 'node:path';
import { statOf } from '../base/files.ts';
import { inert } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import { maskSecrets } from '../secrets/mask.ts';
import type { Intent } from '../workflow/contracts/content.ts';
import { contentOf } from '../workflow/contracts/contracts.ts';
import { type Output, outputsOf } from '../workflow/outputs.ts';
import { type Run, topicOf } from '../workflow/run.ts';

/** The files under this contract, from the steps that stand completed. */
export function writtenUnder<Content>(
  project: Project,
  { workflow, state }: Run,
  contract: string,
): (Output & { step: string; content: Content })[] {
  return workflow.steps
    .filter(
      ({ id, completion }) => completion?.require_contract === contract && state.visits.some(({ step }) => step === id),
    )
    .flatMap((step) => outputsOf(step, state).map((output) => ({ ...output, step: step.id })))
    .filter(({ file }) => statOf(join(project.root, file)))
    .map((output) => ({ ...output, content: contentOf(project, output) as Content }));
}

export const intentOf = (project: Project, run: Run): Intent | undefined =>
  writtenUnder<Intent>(project, run, 'intent').at(-1)?.content;

export const titleOf = (project: Project, run: Run): string =>
  intentOf(project, run)?.title ?? run.change ?? topicOf(run);

export function clipped(text: string, most: number): string {
  const chars = [...text];
  return chars.length > most
    ? `${chars
        .slice(0, most - 1)
        .join('')
        .trimEnd()}…`
    : text;
}

/** One line, fit to leave the machine. */
export const publishable = async (text: string): Promise<string> => inert(await maskSecrets(text)).trim();
