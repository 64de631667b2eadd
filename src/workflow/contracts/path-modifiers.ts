import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { globMatcher } from '../../shared/globs.ts';
import { PIPELINE_DIR } from '../outputs.ts';

/** Tests, docs and specs only speak of a subject. */
export const affectsProduct = ({ classOf }: Project, path: string): boolean =>
  !['test', 'docs', 'spec'].includes(classOf(path)) && !path.startsWith(`${PIPELINE_DIR}/`);

/** For each modifier that policy gives path patterns, those of `paths` that match. One with no match is left out. */
export function modifiersForPaths(project: Project, paths: readonly string[]): Record<string, string[]> {
  const counted = [...new Set(paths.map(posix.normalize))].filter((path) => affectsProduct(project, path));
  const matches = Object.entries(project.policy.classify.paths).map(
    ([modifier, globs]) => [modifier, counted.filter(globMatcher(globs))] as const,
  );
  return Object.fromEntries(matches.filter(([, found]) => found.length > 0));
}
