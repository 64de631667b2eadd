// Git tells a hook where to look: for `commit -a` or a pathspec, it stages into an index of its own.
import { resolve } from 'node:path';
import type { WorktreeLocation } from '../../project/repo/find-worktree.ts';
import { Git } from '../../project/repo/git/git.ts';
import { Worktree } from '../../project/repo/worktree.ts';
import type { Caller, Env } from '../../shared/caller.ts';
import { resolveRealPath } from '../../shared/files.ts';
import { splitLines } from '../../shared/text.ts';

const LOCATORS = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE'];

/** Passes on GIT_INDEX_FILE and its like, which strut's other git calls drop. */
class HookGit extends Git {
  constructor(
    dir: string,
    env: Env,
    readonly locators: Env,
  ) {
    super(dir, env);
  }

  override bytes(...[args, options]: Parameters<Git['bytes']>): Promise<Buffer> {
    return super.bytes(args, { ...options, env: { ...this.locators, ...options?.env } });
  }
}

class HookWorktree extends Worktree {
  override readonly git: Git;

  constructor(location: WorktreeLocation, env: Env, locators: Env) {
    super(location, env);
    this.git = new HookGit(location.root, env, locators);
  }
}

export async function openGitHookWorktree({ cwd, env }: Caller): Promise<Worktree> {
  const locators = Object.fromEntries(LOCATORS.flatMap((name) => (env[name] ? [[name, resolve(cwd, env[name])]] : [])));
  const places = ['--git-dir', '--git-common-dir', '--show-cdup'];
  const found = splitLines(await new HookGit(cwd, env, locators).text(['rev-parse', ...places]));
  const place = (at: number) => resolveRealPath(resolve(cwd, found[at] ?? ''));
  return new HookWorktree({ gitDir: place(0), commonDir: place(1), root: place(2) }, env, locators);
}
