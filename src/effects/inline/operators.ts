import { isKnown, UNKNOWN } from '../call.ts';
import { formatted, joined, writeTo } from './behaviours.ts';
import type { Reader } from './reader.ts';
import { is, oneOf, type Test } from './token.ts';
import { ifKnown, itemsOf, only, pathOf, textOf, truthOf, type Value } from './values.ts';

interface Operator {
  test: Test;
  apply(left: Value, right: Value, mark: string, reader: Reader): Value;
  /** Only in a language where a dot joins strings. */
  joins?: boolean;
}

const negated = (value: Value): Value => (typeof value === 'boolean' ? !value : UNKNOWN);

export function contains(whole: Value | undefined, part: Value | undefined): Value {
  const items = itemsOf(whole);
  if (items) return ifKnown([part, ...items], (wanted, ...texts) => texts.includes(wanted));
  return ifKnown([whole, part], (text, wanted) => text.includes(wanted));
}

function either(left: Value, right: Value): Value {
  if (truthOf(left) !== undefined) return left || right;
  return left === UNKNOWN && right !== false ? right : left;
}

function sum(left: Value, right: Value): Value {
  if (Array.isArray(left) && Array.isArray(right)) return [...left, ...right];
  return textOf(left) + textOf(right);
}

/** From the loosest to the tightest. One with nothing on its left gets `UNKNOWN` there. */
export const OPERATORS: Operator[] = [
  { test: oneOf('or || ??'), apply: either },
  {
    test: oneOf('and &&'),
    apply: (left, right) => (left === true ? right : left !== false && right !== false && UNKNOWN),
  },
  { test: oneOf('not'), apply: (_, right) => negated(right) },
  { test: oneOf('== === eq'), apply: (left, right) => ifKnown([left, right], (a, b) => a === b) },
  { test: oneOf('!= !== ne'), apply: (left, right) => ifKnown([left, right], (a, b) => a !== b) },
  { test: oneOf('in'), apply: (left, right) => contains(right, left) },
  { test: (token) => is(token, 'not in'), apply: (left, right) => negated(contains(right, left)) },
  { test: oneOf('< > <= >= =~ !~ | & - *'), apply: () => UNKNOWN },
  { test: oneOf('<<'), apply: (left, right, _, reader) => writeTo([left, right], reader) },
  { test: oneOf('+'), apply: sum },
  { test: oneOf('.'), apply: sum, joins: true },
  { test: oneOf('%'), apply: (left, right) => formatted([left, ...[right].flat()]) },
  {
    test: oneOf('/'),
    apply: (left, right) => (only('path', left) && isKnown(textOf(left)) ? pathOf(joined([left, right])) : UNKNOWN),
  },
  { test: oneOf('!'), apply: (_, right) => negated(right) },
];
