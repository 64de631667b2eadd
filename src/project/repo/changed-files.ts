import { splitLines } from '../../shared/text.ts';
import { perCheckout } from './checkout.ts';
import type { PathChange } from './git/git-output.ts';

export interface ChangedFile {
  path: string;
  deleted: boolean;
  /** The text at the branch's base, under the name it had there. Absent for a new file. */
  before(): Promise<string | undefined>;
  after(): Promise<string | undefined>;
}

interface Trail {
  /** Its path at the base; absent if it is known to be new. */
  origin?: string;
  deleted: boolean;
  /** Changed more than once, and so perhaps changed back. */
  again: boolean;
}

const sameText = (a = '', b = ''): boolean => splitLines(a).join('\n') === splitLines(b).join('\n');

/** Follows each file through the branch's commits, the uncommitted changes and the pending ones. */
export const changedFiles = perCheckout(async (checkout): Promise<ChangedFile[]> => {
  const { worktree } = checkout;
  const [base, head, status, theirs] = await Promise.all([
    checkout.base(),
    checkout.head(),
    worktree.status(),
    checkout.excludedFiles(),
  ]);
  const uncommitted = status.filter(({ path }) => !theirs.has(path));
  const movedAway = new Set([...checkout.pending.files.values()].map(({ from }) => from));
  const pending = [...checkout.pending.files]
    .filter(([path, { deleted }]) => !(deleted && movedAway.has(path)))
    .map(([path, { from, deleted = false }]): PathChange => ({ path, from, deleted, added: false }));

  const trails = new Map<string, Trail>();
  for (const { path, from, added, deleted } of [
    ...(await worktree.diff(base, head.commit)),
    ...uncommitted,
    ...pending,
  ]) {
    const earlier = trails.get(from ?? path);
    const origin = earlier ? earlier.origin : added ? undefined : (from ?? path);
    trails.delete(from ?? path);
    if (origin || !deleted) trails.set(path, { origin, deleted, again: earlier !== undefined });
  }

  const files = await Promise.all(
    [...trails].map(async ([path, { origin, deleted, again }]) => {
      const before = async () => (base && origin ? worktree.textAt(base, origin) : undefined);
      const after = () => checkout.read(path);
      const mayBeUndone = again && origin === path && !deleted && !checkout.hasUnknownContent(path);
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
  const gone = new Map(
    [...unpaired].flatMap((file) => [textKey(file.before), nameKey(file.path)].map((key) => [key, file])),
  );
  for (const file of gone.size ? loaded.filter(({ before, deleted }) => before === undefined && !deleted) : []) {
    const origin = gone.get(textKey(file.after)) ?? gone.get(nameKey(file.path));
    if (origin && unpaired.delete(origin)) file.before = origin.before;
  }
  return loaded
    .filter((file) => !file.deleted || unpaired.has(file))
    .map(({ path, before = '', after }) => ({ path, before, after }));
}
