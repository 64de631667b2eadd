import { join } from 'node:path';
import { classifyChange } from '../../project/change-class.ts';
import { loadFileVersions } from '../../project/repo/changed-files.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { pathspecMatcher } from '../../project/repo/pathspec.ts';
import { isFolder, statOf } from '../../shared/files.ts';
import { lazy } from '../../shared/lazy.ts';
import type { CommitEffect, StageEffect } from '../git-effect.ts';
import type { FileChange } from './changes.ts';

interface StagedFile {
  path: string;
  /** The old path of a rename. */
  from?: string;
  deleted: boolean;
  text(): Promise<string | undefined>;
}

/** Git's index, as a command line would change it. */
export class SimulatedIndex {
  /** What the next commit would hold, by path. */
  readonly #staged;
  /** Paths that the command line has committed, and has not changed since. */
  readonly #committed = new Set<string>();

  constructor({ worktree }: Checkout) {
    this.#staged = lazy(async () => {
      const files = new Map<string, StagedFile>();
      for (const { path, from, deleted, staged, unstaged } of await worktree.status())
        if (staged)
          files.set(path, { path, from, deleted: deleted && !unstaged, text: () => worktree.textAt('', path) });
      return files;
    });
  }

  markChanged(path: string): void {
    this.#committed.delete(path);
  }

  /** Applies a `stage` effect. Returns the paths whose content it adds. */
  async stage(checkout: Checkout, { pathspecs, reach }: StageEffect): Promise<string[]> {
    const staged = await this.#staged();
    const matches = pathspecMatcher(pathspecs);
    if (reach === 'none' || reach === 'removal')
      for (const path of staged.keys()) if (matches(path)) staged.delete(path);
    if (reach === 'none') return [];
    if (reach === 'removal') {
      const files = (await checkout.worktree.filesUnder('')).filter(matches);
      for (const path of files) staged.set(path, { path, deleted: true, text: async () => undefined });
      return [];
    }
    const entries = await this.#worktreeChanges(checkout, pathspecs, reach);
    for (const entry of entries) staged.set(entry.path, entry);
    return entries.filter(({ deleted }) => !deleted).map(({ path }) => path);
  }

  /** Applies a `commit` effect. Returns the changes that the commit would hold. */
  async commit(checkout: Checkout, { only }: CommitEffect): Promise<FileChange[]> {
    const staged = await this.#staged();
    const entries = only ? await this.#worktreeChanges(checkout, only, 'tracked') : [...staged.values()];
    for (const { path } of entries) {
      staged.delete(path);
      this.#committed.add(path);
    }
    return changesOf(checkout, entries);
  }

  /** The changed files in the worktree that match, as they would be staged. */
  async #worktreeChanges(checkout: Checkout, pathspecs: string[], reach: StageEffect['reach']): Promise<StagedFile[]> {
    const { worktree, pending } = checkout;
    const staged = await this.#staged();
    const files = new Map((await worktree.status()).map((entry) => [entry.path, entry]));
    const exists = (path: string) => statOf(join(worktree.root, path)) !== undefined;
    const isTracked = (path: string) =>
      staged.has(path) || (exists(path) ? !files.get(path)?.untracked : files.has(path));
    const forced = reach === 'forced' ? await ignoredFiles(checkout, pathspecs) : [];
    return [...new Set([...files.keys(), ...pending.files.keys(), ...forced])]
      .filter(pathspecMatcher(pathspecs))
      .filter((path) => !this.#committed.has(path) && (reach !== 'tracked' || isTracked(path)))
      .filter((path) => !isFolder(join(worktree.root, path)))
      .map((path) => {
        const { from, deleted = false } = pending.files.get(path) ?? files.get(path) ?? {};
        return { path, from, deleted, text: () => checkout.read(path) };
      });
  }
}

/** What `git add -f` may add. An ignored path that is named literally counts even if it does not exist yet. */
async function ignoredFiles({ worktree }: Checkout, pathspecs: string[]): Promise<string[]> {
  const all = await worktree.git.fields(['ls-files', '-z', '--others', '--ignored', '--exclude-standard']);
  const literal = pathspecs.filter((spec) => !/^[.!]$|^(!|\.\.)|[*?]/.test(spec));
  return [...all, ...(await worktree.ignores.filterIgnored(literal))];
}

async function changesOf(checkout: Checkout, entries: StagedFile[]): Promise<FileChange[]> {
  const { worktree, classOf } = checkout;
  const { commit } = await checkout.head();
  const staged = new Set(entries.map(({ path }) => path));
  const renamedAway = entries.flatMap(({ from, text }): StagedFile[] =>
    from && !staged.has(from) ? [{ path: from, deleted: true, text }] : [],
  );
  const files = [...entries, ...renamedAway].map(({ path, from, deleted, text }) => ({
    path,
    deleted,
    before: lazy(async () => (commit ? worktree.textAt(commit, from ?? path) : undefined)),
    after: lazy(async () => (deleted ? undefined : text())),
  }));
  const hasMoves = entries.some(({ from, deleted }) => from || deleted);
  const sources = hasMoves ? await loadFileVersions(files.filter(({ path }) => classOf(path) === 'source')) : [];
  const moved = new Set(sources.filter(({ before, after }) => before === after).map(({ path }) => path));
  // The commit that concludes a merge or rebase holds other people's work, so it counts as conflict resolution.
  // A revert or cherry-pick is judged by its content, so there only the conflicts count.
  const conflicts = worktree.isReplaying() ? await worktree.conflicts() : undefined;
  const isMidOperation = worktree.isMidOperation();

  return Promise.all(
    files.map(async ({ path, deleted, before: old, after }): Promise<FileChange> => {
      const before = async () => (await old()) ?? '';
      const needsText = classOf(path, '#!') === 'source' && (classOf(path) === 'source' || !path.includes('.'));
      const changeClass = needsText
        ? await classifyChange(classOf, path, before, await after())
        : { class: classOf(path), touchesTests: classOf(path) === 'test' };
      const action = !staged.has(path) ? 'move-out' : deleted ? 'delete' : moved.has(path) ? 'move-in' : 'write';
      const resolvesConflict = conflicts?.has(path) ?? isMidOperation;
      return { ...changeClass, path, action, before, after, resolvesConflict };
    }),
  );
}
