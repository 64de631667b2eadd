// How a repository's recent commits are worded, and which scope they give to which files.
import { posix } from 'node:path';
import type { Checkout } from '../../../project/repo/checkout.ts';

export interface ParsedSubject {
  /** `type(scope): text`, `scope: text`, `[scope] text`, or the text alone. */
  form: 'conventional' | 'area' | 'brackets' | 'plain';
  type?: string;
  scope?: string;
  text: string;
}

export interface PastCommit extends ParsedSubject {
  paths: string[];
}

/** Enough to have seen most folders. */
const MAX_COMMITS = 400;
const MAX_PATHS = 50;
const TYPES = 'feat|feature|fix|bugfix|docs?|tests?|refactor|chore|ci|build|perf|style|revert';
const FORMS = [
  ['conventional', new RegExp(String.raw`^(?<type>${TYPES})(?:\((?<scope>[^()]+)\))?!?: (?<text>.+)`, 'i')],
  // A ticket's number belongs to one change, so it is no scope.
  ['area', /^(?![A-Z]+-\d)(?<scope>[\w./,{}*-]+): (?<text>.+)/],
  ['brackets', /^\[(?![A-Z]+-\d)(?<scope>[\w./,-]+)\] (?<text>.+)/],
] as const;

export function parseSubject(subject: string): ParsedSubject {
  for (const [form, pattern] of FORMS) {
    const groups = pattern.exec(subject)?.groups;
    if (groups) return { form, text: subject, ...groups };
  }
  return { form: 'plain', text: subject };
}

/** The newest commits of the base, without merges, reverts, and those of bots, which have styles of their own. */
export async function readPastCommits(checkout: Checkout): Promise<PastCommit[]> {
  const base = (await checkout.trunkBase()) ?? (await checkout.head()).commit;
  if (!base) return [];
  const options = [
    '--no-merges',
    '--no-renames',
    '--no-show-signature',
    '--relative',
    '--name-only',
    '-z',
    `-${MAX_COMMITS}`,
  ];
  const log = await checkout.worktree.git.text(['log', ...options, '--format=%x01%an%x00%s', base, '--']);
  return log.split('\x01').flatMap((entry) => {
    const [author = '', subject, ...paths] = entry.split(/\0\n?/);
    if (!subject || /\bbot\b/i.test(author) || subject.startsWith('Revert "')) return [];
    return { ...parseSubject(subject), paths: paths.filter(Boolean) };
  });
}

/** A file and the folders above it, without the root. */
const placesOf = (path: string): string[] => path.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'));

/** Each file votes for the scopes of the commits that came closest to it: those that changed it, else its folder, and so on up. */
export function likeliestScope(commits: PastCommit[], paths: string[]): string | undefined {
  const scoped = commits
    .filter((commit) => commit.scope && commit.paths.length <= MAX_PATHS)
    .map(({ scope = '', paths: changed }) => ({
      scope,
      size: changed.length,
      places: new Set(changed.flatMap(placesOf)),
    }));
  const votes = new Map<string, number>();
  for (const path of paths.slice(0, MAX_PATHS)) {
    const place = placesOf(path).findLast((it) => scoped.some(({ places }) => places.has(it)));
    const closest = scoped.filter(({ places }) => place && places.has(place));
    // A commit of few files says more about each of them.
    const total = closest.reduce((sum, { size }) => sum + 1 / size, 0);
    for (const { scope, size } of closest) {
      const isOfNeighbour = posix.dirname(path).length > (place?.length ?? 0) && !path.includes(scope);
      if (!isOfNeighbour) votes.set(scope, (votes.get(scope) ?? 0) + (path.includes(scope) ? 2 : 1) / size / total);
    }
  }
  return [...votes].sort(([, a], [, b]) => b - a)[0]?.[0];
}
