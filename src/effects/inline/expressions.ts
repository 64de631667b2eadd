import { UNKNOWN } from '../call.ts';
import { bind } from './bindings.ts';
import { chain, listOf } from './members.ts';
import { OPERATORS } from './operators.ts';
import type { Reader } from './reader.ts';
import { repeat } from './statements.ts';
import { around, entries, is, isComma, oneOf, split, type Token, token } from './token.ts';
import { truthOf, type Value } from './values.ts';

/** Reads the tokens if they have its form. */
type Form = (tokens: Token[], reader: Reader) => Value | undefined;

const isNoise = oneOf('await async');
const isAssignment = oneOf('= := += .= /=');

const closure: Form = (tokens, reader) => {
  const [first, second, third] = tokens;
  if (is(first, 'lambda')) {
    const [parameters = [], body = []] = around(tokens.slice(1), oneOf(':')) ?? [];
    return reader.define(entries(parameters), body);
  }
  if (first && is(second, '=>')) {
    const parameters = first.type === 'group' ? entries(first.items) : [[first]];
    return reader.define(parameters, is(third, '{') ? (third?.items ?? []) : tokens.slice(2));
  }
  if (!oneOf('function sub')(first) || !is(tokens.at(-1), '{')) return;
  return reader.define(entries(tokens.find(oneOf('('))?.items ?? []), tokens.at(-1)?.items ?? []);
};

/** `a(x) for x in xs if b(x)`, and Perl's `a($_) for @xs`. */
const comprehension: Form = (tokens, reader) => {
  const [body, clause] = around(tokens, oneOf('for foreach')) ?? [];
  if (!body || !clause || body.some(isAssignment)) return;
  const [pattern, rest] = around(clause, oneOf('in')) ?? [[token('name', '$_')], clause];
  const end = rest.findIndex(oneOf('if for'));
  const [source, tail] = end < 0 ? [rest, []] : [rest.slice(0, end), rest.slice(end)];
  const made: Value[] = [];
  const turn = () => {
    if (is(tail[0], 'for')) made.push(...[evaluate([...body, ...tail], reader)].flat());
    else if (evaluate(tail.slice(1), reader) !== false) made.push(evaluate(body, reader));
  };
  repeat(pattern, evaluate(source, reader), turn, reader);
  return made;
};

const assignment: Form = (tokens, reader) => {
  const at = tokens.findIndex(isAssignment);
  if (at < 0) return;
  const [target, source] = [tokens.slice(0, at), tokens.slice(at + 1)];
  const operator = tokens[at]?.text.replace(/:?=$/, '');
  const value = evaluate(operator ? [...target, token('mark', operator), token('group', '(', source)] : source, reader);
  bind(target, value, reader);
  return value;
};

const tuple: Form = (tokens, reader) => (tokens.some(isComma) ? listOf(tokens, reader) : undefined);

const alias: Form = (tokens, reader) => {
  const [source, name] = around(tokens, oneOf('as')) ?? [];
  if (!source || !name) return;
  const value = evaluate(source, reader);
  bind(name, value, reader);
  return value;
};

/** `a if b else c`, `a unless b` and `b ? a : c`. */
const choice: Form = (tokens, reader) => {
  const at = tokens.findIndex(oneOf('if unless ?'));
  if (at < 0) return;
  const before = tokens.slice(0, at);
  const [middle, otherwise] = around(tokens.slice(at + 1), oneOf('else :')) ?? [tokens.slice(at + 1), []];
  const [condition, then] = is(tokens[at], '?') ? [before, middle] : [middle, before];
  const holds = truthOf(evaluate(condition, reader));
  if (holds !== undefined) return evaluate(holds !== is(tokens[at], 'unless') ? then : otherwise, reader);
  reader.doubting(() => [evaluate(then, reader), evaluate(otherwise, reader)]);
  return UNKNOWN;
};

const operation: Form = (tokens, reader) => {
  for (const { test, apply, joins } of OPERATORS) {
    if ((joins && !reader.language.dotJoins) || !tokens.some(test)) continue;
    const marks = tokens.filter(test);
    return split(tokens, test)
      .map((operand) => evaluate(operand, reader))
      .reduce((left, right, at) => apply(left, right, marks[at - 1]?.text ?? '', reader));
  }
};

/** From the loosest to the tightest. */
const FORMS = [closure, comprehension, assignment, tuple, alias, choice, operation];

const MAX_LENGTH = 1 << 20;

/** A loop can double a value at each turn. */
const bounded = (value: Value) =>
  (typeof value === 'string' || Array.isArray(value)) && value.length > MAX_LENGTH ? UNKNOWN : value;

export function evaluate(given: Token[], reader: Reader): Value {
  const tokens = given.filter((next) => !isNoise(next));
  return reader.step(tokens.length, () => {
    for (const form of tokens.length > 1 ? FORMS : []) {
      const value = form(tokens, reader);
      if (value !== undefined) return bounded(value);
    }
    return bounded(chain(tokens, reader));
  });
}
