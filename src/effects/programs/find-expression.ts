// The tests of `find`, and the operators that join them.

import { posix } from 'node:path';
import { getOwnProperty } from '../../shared/own-property.ts';
import { underNames } from '../collections.ts';
import { entryForArg } from '../file-effects.ts';
import { isKnown, type ProgramCall } from '../program-call.ts';
import { negateStatus } from '../shell/conditions.ts';
import { patternToRegExp } from '../shell-pattern.ts';
import { type DiskEntry, entryStats } from '../virtual-disk.ts';

export interface FindCandidate {
  /** The path as find would print it. */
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
/** Tests that take a value and are not simulated, so their result is unknown. */
const UNSUPPORTED_TESTS =
  /^-(i?regex|perm|user|group|[ug]id|links|inum|samefile|i?lname|[ac](time|min)|newer\w\w|xtype)$/;

/** find's numeric arguments: `+n` is more than n, `-n` less than n, and `n` exactly n. */
const compares = (value: number, wanted: string) => {
  const limit = Math.abs(Number.parseInt(wanted, 10));
  return wanted.startsWith('+') ? value > limit : wanted.startsWith('-') ? value < limit : value === limit;
};
const modifiedAt = (entry: DiskEntry) => entryStats(entry)?.mtimeMs ?? Date.now();
const age = (entry: DiskEntry, unitMs: number) => Math.floor((Date.now() - modifiedAt(entry)) / unitMs);
const sizeOf = (entry: DiskEntry) => entryStats(entry)?.size ?? entry.text?.length;
const matches =
  (part: (word: string) => string, flags = '') =>
  (pattern: string): FindPredicate => {
    const regex = isKnown(pattern) ? patternToRegExp(pattern, flags) : undefined;
    return ({ word }) => regex?.test(part(word));
  };

const PATTERN_TESTS = new Map([
  ['-name', matches(posix.basename)],
  ['-iname', matches(posix.basename, 'i')],
  ['-path', matches(String)],
  ['-wholename', matches(String)],
  ['-ipath', matches(String, 'i')],
]);

const VALUE_TESTS: Record<string, (entry: DiskEntry, value: string, call: ProgramCall) => boolean | undefined> = {
  '-type': (entry, letters) => letters.includes(TYPES[entry.type]),
  '-mtime': (entry, days) => compares(age(entry, 86_400_000), days),
  '-mmin': (entry, minutes) => compares(age(entry, 60_000), minutes),
  '-size': (entry, size) => compares(Math.ceil((sizeOf(entry) ?? 0) / (UNITS[size.slice(-1)] ?? 512)), size),
  '-newer'(entry, word, call) {
    const other = entryForArg(call, word);
    return other && modifiedAt(entry) > modifiedAt(other);
  },
  ...underNames('-maxdepth -mindepth -regextype', () => true),
};

const PLAIN_TESTS: Record<string, (found: FindCandidate, call: ProgramCall) => boolean> = {
  '-empty': ({ entry, path }, { disk }) => (entry.type === 'folder' ? !disk.list(path).length : sizeOf(entry) === 0),
  '-prune': (found) => Boolean(Object.assign(found, { isPruned: true })),
  '-false': () => false,
  ...underNames('-true -depth -xdev -mount -follow -readable -writable', () => true),
};

/** Parses find's expression. `actionOf` recognises actions such as `-exec`, and removes their words from `rest`. */
export function parseFindExpression(
  words: string[],
  call: ProgramCall,
  actionOf: (word: string, rest: string[]) => FindPredicate | undefined,
): FindPredicate {
  const rest = [...words];
  const take = (...names: string[]) => names.includes(rest[0] ?? '') && rest.shift();
  const chain =
    (tests: FindPredicate[], continueOn: boolean): FindPredicate =>
    (found) => {
      for (const test of tests) {
        const result = test(found);
        if (result !== continueOn) return result;
      }
      return continueOn;
    };
  const term = (): FindPredicate => {
    const word = rest.shift() ?? '';
    if (word === '!' || word === '-not') {
      const test = term();
      return (found) => negateStatus(test(found));
    }
    if (word === '(') {
      const test = alternatives();
      take(')');
      return test;
    }
    if (UNSUPPORTED_TESTS.test(word)) rest.shift();
    const [patternTest, valueTest] = [PATTERN_TESTS.get(word), getOwnProperty(VALUE_TESTS, word)];
    const value = ((patternTest || valueTest) && rest.shift()) || '';
    if (patternTest) return patternTest(value);
    if (valueTest) return ({ entry }) => valueTest(entry, value, call);
    return actionOf(word, rest) ?? ((found) => getOwnProperty(PLAIN_TESTS, word)?.(found, call));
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
