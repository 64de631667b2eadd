import { posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { globMatcher } from '../../shared/globs.ts';
import { PIPELINE_DIR } from '../outputs.ts';

/** False for tests, docs and specs: a test about authentication does not change how authentication works. */
export const affectsProduct = ({ classOf }: Project, path: string): boolean =>
  !['test', 'docs', 'spec'].includes(classOf(path)) && !path.startsWith(`${PIPELINE_DIR}/`);

/** Maps each modifier in the policy's `classify.paths` to the `paths` that match it, if there are any. */
export function modifiersForPaths(project: Project, paths: readonly string[]): Record<string, string[]> {
  const counted = [...new Set(paths.map(posix.normalize))].filter((path) => affectsProduct(project, path));
  const matches = Object.entries(project.policy.classify.paths).map(
    ([modifier, globs]) => [modifier, counted.filter(globMatcher(globs))] as const,
  );
  return Object.fromEntries(matches.filter(([, found]) => found.length > 0));
}
