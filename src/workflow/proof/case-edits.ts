// What an edit did to a test, read from its text. This decides only where running the test cannot.
import type { TestCase } from '../../project/repo/tests/test-cases.ts';
import { isSubsequence } from '../../shared/parsing/syntax/compare.ts';

const EXACT = /^(toBe|to\w*Equal|\w*[eE]qual\w*|\w*_eq|\w*Snapshot|toThrow\w*|throws|raises|==)$/;
const ASSERTS = /^(assert|expect|check|verify|should|must|require)|^(Error|Fatal)f?$/i;
const LOOSE =
  /^(ok|toBe(Truthy|Defined|Greater\w+|Less\w+|CloseTo|InstanceOf)|any|anything|approx|assert(True|IsNotNone|NotNull|Greater\w*|Less\w*)|isinstance|typeof|[<>]|catch|except)$/;

const tokensOf = ({ fingerprint }: TestCase): string[] => fingerprint.replace(/=( =)+/g, '==').split(' ');
const count = (test: TestCase, pattern: RegExp): number => tokensOf(test).filter((it) => pattern.test(it)).length;

/** Whether an exact assertion gave way to a loose one, or no assertion is left. */
export function isLoosened(before: TestCase, after: TestCase): boolean {
  const lost = (pattern: RegExp) => count(after, pattern) < count(before, pattern);
  const isGutted = lost(ASSERTS) && count(after, ASSERTS) + count(after, EXACT) === 0;
  const distinct = new Set(tokensOf(after));
  const lostHelper = tokensOf(before).some((it) => ASSERTS.test(it) && !distinct.has(it));
  return isGutted || ((lost(EXACT) || lostHelper) && count(after, LOOSE) > count(before, LOOSE));
}

/** The tokens of a test, without the arguments of its calls to `functions`. */
function withoutArguments(test: TestCase, functions: ReadonlySet<string>): string {
  let depth = 0;
  const outside = tokensOf(test).filter((token, at, all) => {
    if (token === '(' && (depth > 0 || functions.has(all[at - 1] ?? ''))) depth++;
    else if (token === ')' && depth > 0) depth--;
    return depth === 0;
  });
  return outside.join(' ');
}

/** Whether the only edit gives more arguments or fields to `functions`. The base's code may well ignore those. */
export function onlyGainedArguments(before: TestCase, after: TestCase, functions: ReadonlySet<string>): boolean {
  const asTokens = (test: TestCase) => tokensOf(test).map((text) => ({ text }));
  return (
    before.fingerprint !== after.fingerprint &&
    isSubsequence(asTokens(before), asTokens(after)) &&
    withoutArguments(before, functions) === withoutArguments(after, functions)
  );
}
