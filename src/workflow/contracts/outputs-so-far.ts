// What earlier steps handed on.
import { join } from 'node:path';
import { readText } from '../../base/files.ts';
import { parseJson } from '../../base/json.ts';
import type { Project } from '../../project/project.ts';
import { type Output, outputsOf } from '../outputs.ts';
import type { Run } from '../run.ts';
import { Records } from './records.ts';

/** The content of an output that has met its contract, as its author wrote it. Empty where there is none. */
export function contentOf(project: Project, { file }: Output): Record<string, unknown> {
  const text = new Records(project).read(file)?.text ?? readText(join(project.root, file));
  return parseJson(text?.replace(/^\uFEFF/, '')) ?? {};
}

/** The run's outputs under one contract. */
const outputsUnder = ({ workflow, state }: Run, contract: string): Output[] =>
  workflow.steps.flatMap((step) => outputsOf(step, state)).filter((output) => output.contract === contract);

/** The content of each that has been written. */
export const contentsUnder = <Content>(project: Project, run: Run, contract: string): Content[] =>
  outputsUnder(run, contract)
    .map((output) => contentOf(project, output))
    .filter((content) => Object.keys(content).length > 0) as Content[];
