// The tests of `find`, and the operators that join them.
import { posix } from 'node:path';
import { isKnown, type ProgramCall } from '../program-call.ts';
import { patternToRegExp } from '../shell-pattern.ts';
import { type DiskEntry, entryStats } from '../virtual-disk.ts';
import { entryForArg } from './file-effects.ts';

export interface FindCandidate {
  /** As find would print it. */
  word: string;
  path: string;
  entry: DiskEntry;
  isPruned?: boolean;
}

/** Undefined where the answer cannot be known. */
export type FindPredicate = (found: FindCandidate) => boolean | undefined;

const MAX_TERMS = 500;
const TYPES = { file: 'f', folder: 'd', link: 'l' };
const UNITS: Record<string, number> = { c: 1, k: 1 << 10, M: 1 << 20, G: 1 << 30 };
const UNREAD_WITH_VALUE =
  /^-(i?regex|perm|user|group|[ug]id|links|inum|samefile|i?lname|[ac](time|min)|newer\w\w|xtype)$/;

const compares = (value: number, wanted: string) => {
  const limit = Math.abs(Number.parseInt(wanted, 10));
  return wanted.startsWith('+') ? value > limit : wanted.startsWith('-') ? value < limit : value === limit;
};
const changedAt = (entry: DiskEntry) => entryStats(entry)?.mtimeMs ?? Date.now();
const age =
  (unit: number) =>
  (wanted: string): FindPredicate =>
  ({ entry }) =>
    compares(Math.floor((Date.now() - changedAt(entry)) / unit), wanted);
const sizeOf = (entry: DiskEntry) => entryStats(entry)?.size ?? entry.text?.length;
const matches =
  (part: (word: string) => string, flags = '') =>
  (pattern: string): FindPredicate => {
    const regex = isKnown(pattern) ? patternToRegExp(pattern, flags) : undefined;
    return ({ word }) => regex?.test(part(word));
  };

const WITH_VALUE = new Map<string, (value: string, call: ProgramCall) => FindPredicate>([
  ['-name', matches(posix.basename)],
  ['-iname', matches(posix.basename, 'i')],
  ['-path', matches(String)],
  ['-wholename', matches(String)],
  ['-ipath', matches(String, 'i')],
  [
    '-type',
    (letters) =>
      ({ entry }) =>
        letters.includes(TYPES[entry.type]),
  ],
  ['-mtime', age(86_400_000)],
  ['-mmin', age(60_000)],
  [
    '-newer',
    (word, call) =>
      ({ entry }) => {
        const other = entryForArg(call, word);
        return other && changedAt(entry) > changedAt(other);
      },
  ],
  [
    '-size',
    (wanted) =>
      ({ entry }) =>
        compares(Math.ceil((sizeOf(entry) ?? 0) / (UNITS[wanted.slice(-1)] ?? 512)), wanted),
  ],
  ...['-maxdepth', '-mindepth', '-regextype'].map((name): [string, () => FindPredicate] => [name, () => () => true]),
]);

const WITHOUT_VALUE = new Map<string, (found: FindCandidate, call: ProgramCall) => boolean>([
  ['-empty', ({ entry, path }, { disk }) => (entry.type === 'folder' ? !disk.list(path).length : sizeOf(entry) === 0)],
  ['-prune', (found) => Boolean(Object.assign(found, { isPruned: true }))],
  ['-false', () => false],
  ...['-true', '-depth', '-xdev', '-mount', '-follow', '-readable', '-writable'].map(
    (name): [string, () => boolean] => [name, () => true],
  ),
]);

/** Reads an expression. `actionOf` is asked first about each word, and takes the words that it needs from `rest`. */
export function parseFindExpression(
  words: string[],
  call: ProgramCall,
  actionOf: (word: string, rest: string[]) => FindPredicate | undefined,
): FindPredicate {
  const rest = [...words];
  const take = (...names: string[]) => names.includes(rest[0] ?? '') && rest.shift();
  const chain =
    (tests: FindPredicate[], goesOn: boolean): FindPredicate =>
    (found) => {
      for (const test of tests) {
        const result = test(found);
        if (result !== goesOn) return result;
      }
      return goesOn;
    };
  const term = (): FindPredicate => {
    const word = rest.shift() ?? '';
    if (word === '!' || word === '-not') {
      const test = term();
      return (found) => {
        const result = test(found);
        return result === undefined ? undefined : !result;
      };
    }
    if (word === '(') {
      const test = alternatives();
      take(')');
      return test;
    }
    if (UNREAD_WITH_VALUE.test(word)) rest.shift();
    const valued = WITH_VALUE.get(word)?.(rest.shift() ?? '', call);
    return valued ?? actionOf(word, rest) ?? ((found) => WITHOUT_VALUE.get(word)?.(found, call));
  };
  const conjunction = () => {
    const tests: FindPredicate[] = [];
    while (rest.length && !['-o', '-or', ')'].includes(rest[0] ?? '')) if (!take('-a', '-and')) tests.push(term());
    return chain(tests, true);
  };
  const alternatives = (): FindPredicate => {
    const tests = [conjunction()];
    while (take('-o', '-or')) tests.push(conjunction());
    return chain(tests, false);
  };
  return words.length > MAX_TERMS ? () => undefined : alternatives();
}
