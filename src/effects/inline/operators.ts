import { isKnown, UNKNOWN } from '../program-call.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import { formatString, joinPathParts, writeToHandle } from './library-handlers.ts';
import { isToken, type TokenPredicate, tokenMatcher } from './token.ts';
import { asKind, type CodeValue, ifKnown, iterableItems, knownBoolean, pathValue, valueText } from './values.ts';

interface Operator {
  test: TokenPredicate;
  apply(left: CodeValue, right: CodeValue, symbol: string, evaluator: CodeEvaluator): CodeValue;
  /** Only in a language where a dot joins strings. */
  needsDotConcatenation?: boolean;
}

const negated = (value: CodeValue): CodeValue => (typeof value === 'boolean' ? !value : UNKNOWN);

export function contains(whole: CodeValue | undefined, part: CodeValue | undefined): CodeValue {
  const items = iterableItems(whole);
  if (items) return ifKnown([part, ...items], (wanted, ...texts) => texts.includes(wanted));
  return ifKnown([whole, part], (text, wanted) => text.includes(wanted));
}

function either(left: CodeValue, right: CodeValue): CodeValue {
  if (knownBoolean(left) !== undefined) return left || right;
  return left === UNKNOWN && right !== false ? right : left;
}

const both: Operator['apply'] = (left, right) => (left === true ? right : left !== false && right !== false && UNKNOWN);

const joinedPath: Operator['apply'] = (left, right) =>
  asKind('path', left) && isKnown(valueText(left)) ? pathValue(joinPathParts([left, right])) : UNKNOWN;

function sum(left: CodeValue, right: CodeValue): CodeValue {
  if (Array.isArray(left) && Array.isArray(right)) return [...left, ...right];
  return valueText(left) + valueText(right);
}

/** From the lowest precedence to the highest. A unary operator gets `UNKNOWN` as its left operand. */
export const OPERATORS: Operator[] = [
  { test: tokenMatcher('or || ??'), apply: either },
  { test: tokenMatcher('and &&'), apply: both },
  { test: tokenMatcher('not'), apply: (_, right) => negated(right) },
  { test: tokenMatcher('== === eq'), apply: (left, right) => ifKnown([left, right], (a, b) => a === b) },
  { test: tokenMatcher('!= !== ne'), apply: (left, right) => ifKnown([left, right], (a, b) => a !== b) },
  { test: tokenMatcher('in'), apply: (left, right) => contains(right, left) },
  { test: (token) => isToken(token, 'not in'), apply: (left, right) => negated(contains(right, left)) },
  { test: tokenMatcher('< > <= >= =~ !~ | & - *'), apply: () => UNKNOWN },
  { test: tokenMatcher('<<'), apply: (left, right, _, evaluator) => writeToHandle([left, right], evaluator) },
  { test: tokenMatcher('+'), apply: sum },
  { test: tokenMatcher('.'), apply: sum, needsDotConcatenation: true },
  { test: tokenMatcher('%'), apply: (left, right) => formatString([left, ...[right].flat()]) },
  { test: tokenMatcher('/'), apply: joinedPath },
  { test: tokenMatcher('!'), apply: (_, right) => negated(right) },
];
