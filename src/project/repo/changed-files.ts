import { splitLines } from '../../shared/text.ts';
import { type Checkout, perCheckout } from './checkout.ts';
import type { PathChange } from './git/git-output.ts';

export interface ChangedFile {
  path: string;
  deleted: boolean;
  /** The text at the branch's base, under the name it had there. Absent for a new file. */
  before(): Promise<string | undefined>;
  after(): Promise<string | undefined>;
}

interface FileHistory {
  /** Its path at the base; absent if it is known to be new. */
  origin?: string;
  deleted: boolean;
  /** Changed more than once, and so perhaps changed back. */
  changedAgain: boolean;
}

const sameText = (a = '', b = ''): boolean => splitLines(a).join('\n') === splitLines(b).join('\n');

/** A stacked branch that has merged a protected one differs from its parent by other people's work too, which is left out. */
async function committedChanges(checkout: Checkout, base?: string, head?: string): Promise<PathChange[]> {
  const { worktree } = checkout;
  const [changes, fork] = await Promise.all([worktree.diff(base, head), checkout.trunkBase()]);
  if (!base || !fork || (await worktree.mergeBase(base, [fork])) === fork) return changes;
  const unmerged = new Set((await worktree.diff(fork, head)).map(({ path }) => path));
  return changes.filter(({ path }) => unmerged.has(path));
}

/** The files that the branch changes, across its commits, the uncommitted changes and the pending ones. */
export const changedFiles = perCheckout(async (checkout): Promise<ChangedFile[]> => {
  const { worktree } = checkout;
  const [base, head, status, excluded] = await Promise.all([
    checkout.base(),
    checkout.head(),
    worktree.status(),
    checkout.excludedFiles(),
  ]);
  const uncommitted = status.filter(({ path }) => !excluded.has(path));
  const movedAway = new Set([...checkout.pending.files.values()].map(({ from }) => from));
  const pending = [...checkout.pending.files]
    .filter(([path, { deleted }]) => !(deleted && movedAway.has(path)))
    .map(([path, { from, deleted = false }]): PathChange => ({ path, from, deleted, added: false }));

  const histories = new Map<string, FileHistory>();
  const committed = await committedChanges(checkout, base, head.commit);
  for (const { path, from, added, deleted } of [...committed, ...uncommitted, ...pending]) {
    const earlier = histories.get(from ?? path);
    const origin = earlier ? earlier.origin : added ? undefined : (from ?? path);
    histories.delete(from ?? path);
    if (origin || !deleted) histories.set(path, { origin, deleted, changedAgain: earlier !== undefined });
  }

  const files = await Promise.all(
    [...histories].map(async ([path, { origin, deleted, changedAgain }]) => {
      const before = async () => (base && origin ? worktree.textAt(base, origin) : undefined);
      const after = () => checkout.read(path);
      const mayBeUndone = changedAgain && origin === path && !deleted && !checkout.hasUnknownContent(path);
      return mayBeUndone && sameText(await before(), await after()) ? [] : { path, deleted, before, after };
    }),
  );
  return files.flat();
});

export interface FileVersions {
  path: string;
  before: string;
  after: string;
}

/**
 * Loads both sides of each file. Git cannot see a move until it is staged, so a deleted file is paired
 * here with a new one that has its text or its name.
 */
export async function loadFileVersions(files: ChangedFile[]): Promise<FileVersions[]> {
  const loaded = await Promise.all(
    files.map(async (file) => ({ ...file, before: await file.before(), after: (await file.after()) ?? '' })),
  );
  const unpaired = new Set(loaded.filter(({ deleted }) => deleted));
  const textKey = (text = '') => `text ${splitLines(text).join('\n')}`;
  const nameKey = (path: string) => `name ${path.split('/').at(-1)}`;
  const deletedByKey = new Map(
    [...unpaired].flatMap((file) => [textKey(file.before), nameKey(file.path)].map((key) => [key, file])),
  );
  const added = loaded.filter(({ before, deleted }) => before === undefined && !deleted);
  for (const file of deletedByKey.size ? added : []) {
    const origin = deletedByKey.get(textKey(file.after)) ?? deletedByKey.get(nameKey(file.path));
    if (origin && unpaired.delete(origin)) file.before = origin.before;
  }
  return loaded
    .filter((file) => !file.deleted || unpaired.has(file))
    .map(({ path, before = '', after }) => ({ path, before, after }));
}
