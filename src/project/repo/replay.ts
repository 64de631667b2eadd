// A replay is a revert or a cherry-pick: git applies the difference between two commits to other files.
import type { MergedText } from '../../shared/merge-text.ts';
import type { Worktree } from './worktree.ts';

export interface Replay {
  /** The commit that is reverted or picked. */
  commit: string;
  /** The parent that it is compared with. Absent for a root commit. */
  parent?: string;
  reverts: boolean;
}

/** Gives a file's text, or undefined if there is no such file. */
export type ReadFile = (path: string) => Promise<string | undefined>;

/** Texts by path. Undefined stands for a deleted file. */
export type Texts = Map<string, string | undefined>;

export interface ReplayedFile extends Partial<MergedText> {
  path: string;
}

async function mergeFile(ancestor?: string, ours?: string, theirs?: string): Promise<Partial<MergedText>> {
  if (ours === ancestor || ours === theirs) return { text: theirs };
  const merged = (await import('../../shared/merge-text.ts')).mergeText(ancestor ?? '', ours ?? '', theirs ?? '');
  return theirs === undefined ? { ...merged, text: undefined } : merged;
}

/** What a replay makes of the files that `read` gives, which stem from the commit `onto`. A deleted file has no `text`. */
export async function applyReplay(
  worktree: Worktree,
  { commit, parent, reverts }: Replay,
  onto: string | undefined,
  read: ReadFile,
): Promise<ReplayedFile[]> {
  const [from, to] = reverts ? [commit, parent] : [parent, commit];
  const renamedSince = async (path: string) => (await worktree.diff(from, onto)).find((it) => it.from === path)?.path;
  const files = (await worktree.diff(from, to)).map(async ({ path, from: old = path, added }) => {
    const [ancestor, theirs, here] = await Promise.all([
      readAt(worktree, from)(old),
      readAt(worktree, to)(path),
      read(old),
    ]);
    const current = (here === undefined && !added && (await renamedSince(old))) || old;
    const merged = await mergeFile(ancestor, current === old ? here : await read(current), theirs);
    if (old === path) return [{ ...merged, path: current }];
    return [...(current === path ? [] : [{ path: current }]), { ...merged, path }];
  });
  return (await Promise.all(files)).flat();
}

/** The files that several replays change, with their side of any conflict. */
export async function applyReplays(
  worktree: Worktree,
  replays: Replay[],
  onto: string | undefined,
  read: ReadFile,
): Promise<Texts> {
  const texts: Texts = new Map();
  for (const replay of replays)
    for (const { path, text } of await applyReplay(worktree, replay, onto, readThrough(texts, read)))
      texts.set(path, text);
  return texts;
}

/** The files that `read` gives, with some of them replaced. */
export const readThrough =
  (replaced: Texts, read: ReadFile): ReadFile =>
  async (path) =>
    replaced.has(path) ? replaced.get(path) : read(path);

/** The files of a commit, or of the index if `commit` is `''`. */
export const readAt =
  (worktree: Worktree, commit: string | undefined): ReadFile =>
  async (path) =>
    commit === undefined ? undefined : worktree.textAt(commit, path);
