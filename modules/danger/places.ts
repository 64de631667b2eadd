import { dirname } from 'node:path';
import type { ProjectFinder } from '../../src/project/project.ts';
import { homeDir } from '../../src/shared/caller.ts';
import { CLIENT_ENV } from '../../src/shared/client-env.ts';
import { isWithin, resolveRealPath } from '../../src/shared/files.ts';

const SYSTEM_TEMP = ['/tmp', '/var/tmp', '/var/folders', '/dev/shm'];

/** The caller's home, project and temp folder, and which of them a path lies in. */
export function placesFor(workspace: ProjectFinder) {
  const { cwd, env } = workspace.caller;
  const home = resolveRealPath(homeDir(env));
  const project = resolveRealPath(env[CLIENT_ENV.projectDir] || cwd);
  const roots = [workspace.worktreeAt(resolveRealPath(cwd))?.root, workspace.worktreeAt(project)?.root ?? project]
    .filter((root) => root !== undefined)
    .filter((root) => !isWithin(root, home));
  const repositories = roots.map((root) => workspace.worktreeAt(root)?.commonDir);
  const isInRoots = (path: string) => roots.some((root) => isWithin(root, path));
  const isOfRepository = (path: string) => {
    const worktree = workspace.worktreeAt(path);
    return worktree !== undefined && repositories.includes(worktree.commonDir);
  };
  // A home may lie in the temp folder, and the temp folder in a home: the inner one decides.
  const isInTemp = (folder: string) =>
    [env.TMPDIR, env.TEMP, ...SYSTEM_TEMP]
      .flatMap((dir) => (dir ? resolveRealPath(dir) : []))
      .some((temp) => isWithin(temp, folder) && (!isWithin(home, folder) || isWithin(home, temp)));
  return {
    home,
    project,
    roots,
    repositories,
    isInProject: (path: string) =>
      isInRoots(path) || (isOfRepository(path) && workspace.worktreeAt(path)?.root !== path),
    isTemporary: (path: string) => isInTemp(dirname(path)),
    /** In the temp folder, and no part of the session's project, even if the agent has changed into it. */
    isScratch(path: string): boolean {
      const own = workspace.worktreeAt(project);
      const isOwn =
        isWithin(own?.root ?? project, path) || (own && workspace.worktreeAt(path)?.commonDir === own.commonDir);
      return !isOwn && isInTemp(path);
    },
  };
}
