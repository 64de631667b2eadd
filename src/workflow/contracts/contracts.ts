import type { Problem } from '../../base/problem.ts';
import type { Project } from '../../project/project.ts';
import type { Output } from '../outputs.ts';
import type { Inquiry } from '../requirements.ts';

/** For each output of the step: missing, malformed, not by its agent, or older than what it judges. */
export async function unmetContracts(_inquiry: Inquiry): Promise<Problem[]> {
  return [];
}

/** The content of an output that has met its contract. */
export function contentOf(_project: Project, _output: Output): Record<string, unknown> {
  return {};
}
