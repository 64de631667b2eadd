import { posix } from 'node:path';
import type { StatusEntry } from '../../project/repo/git/git-output.ts';
import { Worktree } from '../../project/repo/worktree.ts';
import { getOrCompute, lazy } from '../../shared/lazy.ts';
import type { CommitRange } from './range.ts';

/** The real files, with the branch's base fixed at the start of a range. */
export class RangeWorktree extends Worktree {
  constructor(
    real: Worktree,
    override readonly range: CommitRange,
  ) {
    super(real, real.git.env);
  }
}

/**
 * A range as a checkout would hold it after `git reset --soft` to its start: all its changes staged, and nothing else.
 * The gates check that commit as they do any other. The files on disk, the index and local choices play no part.
 */
export class SquashedWorktree extends RangeWorktree {
  override readonly head = async () => ({ branch: this.range.branch ?? 'HEAD', commit: this.range.mergeBase });

  override readonly config = async () => new Map<string, string>();

  override readonly conflicts = async () => new Set<string>();

  override readonly status = lazy(async (): Promise<StatusEntry[]> => {
    const changes = await this.diff(this.range.mergeBase, this.range.tip);
    return changes.map((change) => ({ ...change, staged: true, unstaged: false, untracked: false }));
  });

  override isMidOperation(): boolean {
    return false;
  }

  override async mergeBase(): Promise<string> {
    return this.range.mergeBase;
  }

  override textAt(commit: string, path: string): Promise<string | undefined> {
    return super.textAt(commit || this.range.tip, path);
  }

  override read(path: string): Promise<string | undefined> {
    return this.textAt('', path);
  }

  readonly #folders = lazy(async () => {
    const folders = new Map<string, string[]>();
    for (const path of await this.git.fields(['ls-tree', '-r', '-t', '-z', '--name-only', this.range.tip]))
      getOrCompute(folders, posix.dirname(path), () => []).push(posix.basename(path));
    return folders;
  });

  override async list(dir: string): Promise<string[]> {
    return (await this.#folders()).get(posix.join(dir, '.')) ?? [];
  }
}
