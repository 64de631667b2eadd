// Words a commit's subject, or a pull request's title, as the repository does.
import { posix } from 'node:path';
import type { Checkout } from '../../../project/repo/checkout.ts';
import { truncateAtWord } from '../published-text.ts';
import { type CommitlintRules, readCommitlintRules } from './commitlint.ts';
import { likeliestScope, type ParsedSubject, type PastCommit, parseSubject, readPastCommits } from './history.ts';

/** For each type of change, the names that repositories give it. The first is that of Conventional Commits. */
export const TYPE_NAMES = {
  feat: ['feat', 'feature'],
  fix: ['fix', 'bugfix', 'bug'],
  docs: ['docs', 'doc', 'documentation'],
  test: ['test', 'tests'],
  refactor: ['refactor', 'refactoring'],
};

export type ChangeType = keyof typeof TYPE_NAMES;

export interface SubjectParts {
  title: string;
  type: ChangeType;
  /** The files that changed, which choose the scope. */
  paths: string[];
  /** Task ids. They end the subject, even if the title has to be cut. */
  ids: string[];
}

interface CommitStyle {
  commits: PastCommit[];
  lint?: CommitlintRules;
}

/** A style is judged by fewer commits than a scope, as repositories change it. */
const RECENT = 50;
const MIN_COMMITS = 3;
const USUAL_SHARE = 0.6;
/** What a commit counts for, against the one after it. */
const DECAY = 0.95;

function isUsual<T>(items: T[], matches: (item: T) => unknown): boolean {
  const recent = items.slice(0, RECENT);
  const weight = (counts: typeof matches) => recent.reduce((sum, it, age) => sum + (counts(it) ? DECAY ** age : 0), 0);
  return recent.length >= MIN_COMMITS && weight(matches) >= USUAL_SHARE * weight(() => true);
}

function formOf({ commits, lint }: CommitStyle): ParsedSubject['form'] {
  if (lint?.isConventional || isUsual(commits, ({ form }) => form === 'conventional')) return 'conventional';
  // `docs: …` and `ci: …` are areas too.
  if (isUsual(commits, ({ form }) => form === 'area' || form === 'conventional')) return 'area';
  return isUsual(commits, ({ form }) => form === 'brackets') ? 'brackets' : 'plain';
}

function typeName({ commits, lint }: CommitStyle, type: ChangeType): string {
  const used = commits.flatMap((commit) => commit.type ?? []);
  const among = (known: string[], names: string[]) => known.find((it) => names.includes(it.toLowerCase()));
  if (lint?.types) return among(lint.types, TYPE_NAMES[type]) ?? among(lint.types, ['chore']) ?? lint.types[0] ?? type;
  const known = lint ? [] : used;
  // A spelling counts only if it is the repository's habit, and not one person's slip.
  const spellings = known.filter((it) => TYPE_NAMES[type].includes(it.toLowerCase()));
  return spellings.find((name) => isUsual(spellings, (it) => it === name)) ?? type;
}

/** The name of the folder that holds the first file, or of the file itself if it is at the top. */
function folderScope([path = '']: string[]): string | undefined {
  const { dir, name } = posix.parse(path);
  return (posix.basename(dir).replace(/^(?:src|lib)$/, '') || name).toLowerCase() || undefined;
}

function areaOf({ commits }: CommitStyle, paths: string[]): string | undefined {
  const areas = commits.map((commit) => ({ ...commit, scope: commit.scope ?? commit.type }));
  // As in Go's repositories, where an area is a package's path.
  const namesFolders = isUsual(areas, (commit) => commit.paths.some((path) => posix.dirname(path) === commit.scope));
  const folder = paths.map(posix.dirname).find((it) => namesFolders && it !== '.');
  return folder ?? likeliestScope(areas, paths) ?? folderScope(paths);
}

function conventionalScope({ commits, lint }: CommitStyle, paths: string[], given?: string): string | undefined {
  const isAllowed = (scope?: string) => scope && lint?.scope !== 'forbidden' && (lint?.scopes?.includes(scope) ?? true);
  const isInPaths = (scope = '') => paths.some((path) => path.toLowerCase().includes(scope.toLowerCase()));
  const conventional = commits.filter(({ form }) => form === 'conventional');
  const allowed = conventional.filter(({ scope }) => isAllowed(scope));
  const named = likeliestScope(
    allowed.filter(({ scope }) => isInPaths(scope)),
    paths,
  );
  // A wrong scope is worse than none, so an optional one must also be in a file's path.
  if (lint?.scope !== 'required')
    return [given, isUsual(conventional, ({ scope }) => scope) ? named : undefined].find(isAllowed);
  const guesses = [lint.scopes?.find(isInPaths), likeliestScope(allowed, paths), folderScope(paths), lint.scopes?.[0]];
  return [given, named, ...guesses, 'all'].find(isAllowed);
}

/** What goes before the text of the title, and that text. An agent may have given the title a prefix already. */
function splitPrefix(style: CommitStyle, { title, type, paths }: SubjectParts): [prefix: string, text: string] {
  const form = formOf(style);
  const given = parseSubject(title);
  if (form === 'plain') return ['', title];
  if (form === 'conventional') {
    const own = given.form === form ? given : undefined;
    const types = Object.keys(TYPE_NAMES) as ChangeType[];
    const ownType = types.find((it) => TYPE_NAMES[it].includes(own?.type?.toLowerCase() ?? ''));
    const scope = conventionalScope(style, paths, style.lint ? own?.scope?.toLowerCase() : own?.scope);
    return [`${typeName(style, ownType ?? type)}${scope ? `(${scope})` : ''}: `, own?.text ?? title];
  }
  const isKnown = given.scope && style.commits.some(({ scope }) => scope === given.scope);
  const area = isKnown ? given.scope : areaOf(style, paths);
  if (!area) return ['', title];
  return [form === 'area' ? `${area}: ` : `[${area}] `, isKnown ? given.text : title];
}

/** Changes the case of an ordinary first word. That of a name, such as `API`, `iOS` or `parse_date`, is part of it. */
function withLetterCase({ commits, lint }: CommitStyle, text: string): string {
  const lettered = commits.filter((commit) => /^[\p{Lu}\p{Ll}]/u.test(commit.text));
  const usual = isUsual(lettered, (commit) => /^\p{Ll}/u.test(commit.text)) ? 'lower' : undefined;
  const isUpper = isUsual(lettered, (commit) => /^\p{Lu}/u.test(commit.text));
  const byForm = formOf({ commits, lint }) === 'conventional' && !isUpper ? 'lower' : 'upper';
  const wanted = lint?.letterCase ?? usual ?? byForm;
  const [first = '', ...rest] = text;
  const cased = wanted === 'upper' ? first.toUpperCase() : first.toLowerCase();
  if (cased === first || /^\p{L}[\p{Ll}'’-]*[,:]?(?: |$)/u.test(text)) return cased + rest.join('');
  // commitlint does not judge the case of a subject that starts with a code span.
  return lint?.letterCase ? text.replace(/^[^\s`]+/, '`$&`') : text;
}

/** The subject, at most as long as commitlint allows or else `maxLength`. `isCut` if part of the title was left out. */
export function formatSubject(style: CommitStyle, parts: SubjectParts, maxLength: number) {
  const [prefix, title] = splitPrefix(style, parts);
  const ids = parts.ids.join(', ').replace(/^\d/, 'task $&');
  const suffix = ids && ` (${ids})`;
  const whole = withLetterCase(style, title.replace(/(?<!\.)[.。]$/, ''));
  const { maxLength: most = maxLength, maxTextLength = most } = style.lint ?? {};
  const room = Math.min(most - prefix.length, maxTextLength) - suffix.length;
  const text = truncateAtWord(whole, room) + suffix;
  // Code spans are exempt from commitlint's rules on case.
  const lowered = () =>
    text.replace(/`[^`]*`|[^`]+/g, (piece) => (piece.startsWith('`') ? piece : piece.toLowerCase()));
  return { subject: prefix + (style.lint?.letterCase === 'all-lower' ? lowered() : text), isCut: whole.length > room };
}

export const readCommitStyle = async (checkout: Checkout): Promise<CommitStyle> => ({
  commits: await readPastCommits(checkout),
  lint: await readCommitlintRules(checkout.worktree),
});
