import { posix } from 'node:path';
import { lazy, remember } from '../base/lazy.ts';
import type { StatusEntry } from '../repo/git/git-output.ts';
import { Worktree } from '../repo/worktree.ts';
import type { Range } from './range.ts';

/**
 * A range as a checkout would hold it after `git reset --soft` to its start: all its changes staged, and nothing else.
 * The gates judge that commit as they do any other. The files on disk, the index and local choices play no part.
 */
export class Squashed extends Worktree {
  constructor(
    real: Worktree,
    private readonly range: Range,
  ) {
    super(real, real.git.env);
  }

  override readonly head = async () => ({ branch: this.range.branch ?? 'HEAD', commit: this.range.start });

  override readonly config = async () => new Map<string, string>();

  override readonly conflicts = async () => new Set<string>();

  override readonly status = lazy(async (): Promise<StatusEntry[]> => {
    const changes = await this.diff(this.range.start, this.range.tip);
    return changes.map((change) => ({ ...change, staged: true, unstaged: false, untracked: false }));
  });

  override isMidOperation(): boolean {
    return false;
  }

  override async mergeBase(): Promise<string> {
    return this.range.start;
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
      remember(folders, posix.dirname(path), () => []).push(posix.basename(path));
    return folders;
  });

  override async list(dir: string): Promise<string[]> {
    return (await this.#folders()).get(posix.join(dir, '.')) ?? [];
  }
}
