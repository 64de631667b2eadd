import { basename, dirname, join } from 'node:path';
import type { ProjectFinder } from '../../src/project/project.ts';
import { isWithin, listDir, statOf } from '../../src/shared/files.ts';
import { placesFor } from './places.ts';

interface Removal {
  path: string;
  recursive?: boolean;
}

const HISTORY = /(^|[\\/])\.git([\\/](objects|refs|hooks))?$/;

/** Names the first thing among these removals that is too much to lose, if any is. */
export function describeProtectedRemoval(workspace: ProjectFinder, removals: readonly Removal[]): string | undefined {
  if (!removals.length) return undefined;
  const { home, project, roots, repositories, isInProject, isTemporary } = placesFor(workspace);
  // A bare repository, or a submodule's, is not called `.git`.
  const gitFolders = repositories.flatMap((dir) => (dir ? ['', 'objects', 'refs'].map((part) => join(dir, part)) : []));

  for (const { path, recursive } of removals) {
    if (gitFolders.includes(path) || (HISTORY.test(path) && roots.includes(workspace.worktreeAt(path)?.root ?? '')))
      return `${path}, which holds the repository's history or hooks`;
    // `strut replay` may look at a project that has since been deleted, and so is no worktree any more.
    if (basename(path) === '.git' && dirname(path) === project && !statOf(project)) return "the repository's history";
    if (!recursive) continue;
    if (isWithin(path, home)) return 'the home folder';
    if (roots.some((root) => isWithin(path, root))) return 'the whole project';
    if (!isInProject(path) && !isTemporary(path)) return `${path}, which is outside the project and the temp folder`;
  }
  const gone = new Set(removals.filter(({ recursive }) => recursive).map(({ path }) => path));
  const isEmptied = (root: string) => {
    const visible = listDir(root).filter(({ name }) => !name.startsWith('.'));
    return visible.length > 1 && visible.every(({ name }) => gone.has(join(root, name)));
  };
  return gone.size > 1 && roots.some(isEmptied) ? 'everything in the project' : undefined;
}
