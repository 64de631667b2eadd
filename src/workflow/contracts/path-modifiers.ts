import type { Project } from '../../project/project.ts';

/** For each modifier that policy gives path patterns, those of `paths` that match. */
export function pathModifiers(_project: Project, _paths: readonly string[]): Record<string, string[]> {
  return {};
}
