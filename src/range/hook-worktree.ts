// Git tells a hook where to look: for `commit -a` or a pathspec, it stages into an index of its own.
import { resolve } from 'node:path';
import type { Caller, Env } from '../base/caller.ts';
import { realLocation } from '../base/files.ts';
import { linesOf } from '../base/text.ts';
import { Git } from '../repo/git/git.ts';
import type { WorktreeLocation } from '../repo/locate.ts';
import { Worktree } from '../repo/worktree.ts';

const LOCATORS = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE'];

/** Keeps the variables that any other call of git drops. */
class DirectedGit extends Git {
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

class DirectedWorktree extends Worktree {
  override readonly git: Git;

  constructor(location: WorktreeLocation, env: Env, locators: Env) {
    super(location, env);
    this.git = new DirectedGit(location.root, env, locators);
  }
}

export async function worktreeOfHook({ cwd, env }: Caller): Promise<Worktree> {
  const locators = Object.fromEntries(LOCATORS.flatMap((name) => (env[name] ? [[name, resolve(cwd, env[name])]] : [])));
  const places = ['--git-dir', '--git-common-dir', '--show-cdup'];
  const found = linesOf(await new DirectedGit(cwd, env, locators).text(['rev-parse', ...places]));
  const place = (at: number) => realLocation(resolve(cwd, found[at] ?? ''));
  return new DirectedWorktree({ gitDir: place(0), commonDir: place(1), root: place(2) }, env, locators);
}
