// Which changes to source need neither a spec nor a test.
import type { FileVersions } from '../changed-files.ts';
import type { Checkout } from '../checkout.ts';
import { replayedText } from '../replayed-changes.ts';
import { fileStem } from '../test-path.ts';
import type { ChangeNature } from './code-change.ts';
import { isGenerated } from './generated-files.ts';

/** A file in a folder of migrations that is named by its number or revision, or the schema that they leave. */
const MIGRATION =
  /(?:^|\/)(?:migrat(?:e|ions?)|versions|db\/changelog|drizzle)\/(?:[^/]+\/)?(?:[VUm]?\d|Version\d|(?=[a-f]*\d)[\da-f]{12}_)[^/]*(?:\/[\w.-]+\.sql)?$|(?:^|\/)db\/(?:schema\.rb|structure\.sql)$/i;

/** Loads the parser only when a change has to be read. */
export const natureOf = async (path: string, before: string, after: string): Promise<ChangeNature> =>
  (await import('./nature.ts')).natureOfChange(path, before, after);

/** Whether other source mentions the file and, if `names` are given, one of them. */
export async function isUsedElsewhere(checkout: Checkout, path: string, names?: readonly string[]): Promise<boolean> {
  if (names?.length === 0) return false;
  const stem = fileStem(path);
  const search = ['grep', '-lzIFw', '--untracked', ...(names ?? [stem]).flatMap((name) => ['-e', name])];
  const words = new Set(names ?? [stem]);
  for (const file of await checkout.worktree.git.fields(search, { tolerate: [1] })) {
    if (file === path || checkout.classOf(file) !== 'source') continue;
    // The same tool call may be about to change that file too.
    const text = (await checkout.read(file)) ?? '';
    if (text.includes(stem) && (!names || text.split(/[^\w$]+/).some((word) => words.has(word)))) return true;
  }
  return false;
}

/** Whether a file needs no test whatever it holds, as a program or a migration tool is what makes use of it. */
export const isExemptFile = async (checkout: Checkout, path: string, options?: { inCi?: boolean }): Promise<boolean> =>
  MIGRATION.test(path) || isGenerated(checkout, path, options);

/** Whether going from `before` to `after` leaves what the code does as it was, or only removes code that nothing uses. */
export async function keepsBehaviour(checkout: Checkout, { path, before, after }: FileVersions): Promise<boolean> {
  const nature = await natureOf(path, before, after);
  return (
    nature.kind === 'none' || (nature.kind === 'removal' && !(await isUsedElsewhere(checkout, path, nature.names)))
  );
}

/** A file's versions without what reverts and cherry-picks brought, which leaves the branch's own work. */
export async function ownChange(checkout: Checkout, file: FileVersions): Promise<FileVersions> {
  const replayed = await replayedText(checkout, file.path);
  return replayed ? { ...file, before: replayed.text ?? '' } : file;
}
