// The trailers by which a person's decision travels with a branch to CI, such as `Strut-Accepted-Test: NAME`.
import { Refused } from '../../shared/errors.ts';
import { splitLines, terminalSafe } from '../../shared/text.ts';
import type { Worktree } from './worktree.ts';

export const ACCEPTED_TEST_TRAILER = 'Strut-Accepted-Test';
/** Its value is the reason. The next line names the branch, so that one stacked on it does not inherit it. */
export const NO_TEST_TRAILER = 'Strut-No-Test';
export const NO_TEST_BRANCH_TRAILER = 'Strut-No-Test-Branch';

/** One line, whatever the value holds. Trailers are compared in this form. */
export const formatTrailer = (key: string, value: string): string => `${key}: ${terminalSafe(value).trim()}`;

/** Undefined for a trailer with another key. */
export const trailerValue = (key: string, trailer: string): string | undefined =>
  trailer.startsWith(`${key}: `) ? trailer.slice(key.length + 2) : undefined;

/** Any line of the message counts, since a squash moves a trailer away from the end. CI and the guard must read alike. */
export const strutTrailersIn = (message: string): string[] =>
  splitLines(message).flatMap((line) => {
    const [, key, value = ''] = /^(Strut-[\w-]+)\s*:(.*)$/s.exec(line) ?? [];
    return key ? formatTrailer(key, value) : [];
  });

/** The trailers in the commits that `git rev-list` lists for `revisions`, newest first. */
export async function strutTrailersOf({ git }: Worktree, revisions: string[]) {
  const list = [
    'rev-list',
    '--ignore-missing',
    '--encoding=UTF-8',
    '--fixed-strings',
    '--grep=Strut-',
    '--format=%B%x00',
  ];
  const records = await git.fields([...list, ...revisions, '--'], { env: { GIT_NO_REPLACE_OBJECTS: '1' } });
  return records.flatMap((record) => {
    const commit = /commit (\w+)/.exec(record)?.[1] ?? '';
    return strutTrailersIn(record).map((trailer) => ({ commit, trailer }));
  });
}

const FALLBACK_IDENTITY = ['-c', 'user.name=strut', '-c', 'user.email=strut@localhost'];

/** Adds a commit that changes no file to a branch, and gives its id. It touches neither the index nor the files. */
export async function addEmptyCommit(worktree: Worktree, branch: string, message: string): Promise<string> {
  const { git } = worktree;
  const ref = `refs/heads/${branch}`;
  const tip = await worktree.resolve(ref);
  if (!tip) throw new Refused(`${branch} has no commit to add to. Next: commit the work, then try again`);
  if (worktree.isMidOperation())
    throw new Refused('A merge, rebase or cherry-pick is under way. Next: finish or abort it, then try again');
  const identities = ['AUTHOR', 'COMMITTER'].map((role) => git.text(['var', `GIT_${role}_IDENT`], { tolerate: [128] }));
  const identity = (await Promise.all(identities)).every(Boolean) ? [] : FALLBACK_IDENTITY;
  const settings = [...identity, '-c', 'i18n.commitEncoding=UTF-8'];
  const commit = await git.text([...settings, 'commit-tree', '-p', tip, `${tip}^{tree}`], { input: `${message}\n` });
  await git.text([...identity, 'update-ref', '-m', `commit: ${splitLines(message)[0]}`, ref, commit, tip]);
  return commit;
}
