import { UNKNOWN } from '../program-call.ts';
import { bindPattern } from './bindings.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import { evaluateChain, evaluateList } from './members.ts';
import { OPERATORS } from './operators.ts';
import { evaluateForEach } from './statements.ts';
import {
  type CodeToken,
  isComma,
  isToken,
  makeToken,
  splitAtFirst,
  splitOnCommas,
  splitTokens,
  tokenMatcher,
} from './token.ts';
import { type CodeValue, knownBoolean } from './values.ts';

/** Reads the tokens if they have its form. */
type Form = (tokens: CodeToken[], reader: CodeEvaluator) => CodeValue | undefined;

const isNoise = tokenMatcher('await async');
const isAssignment = tokenMatcher('= := += .= /=');

const closure: Form = (tokens, reader) => {
  const [first, second, third] = tokens;
  if (isToken(first, 'lambda')) {
    const [parameters = [], body = []] = splitAtFirst(tokens.slice(1), tokenMatcher(':')) ?? [];
    return reader.defineFunction(splitOnCommas(parameters), body);
  }
  if (first && isToken(second, '=>')) {
    const parameters = first.type === 'group' ? splitOnCommas(first.items) : [[first]];
    return reader.defineFunction(parameters, isToken(third, '{') ? (third?.items ?? []) : tokens.slice(2));
  }
  if (!tokenMatcher('function sub')(first) || !isToken(tokens.at(-1), '{')) return;
  return reader.defineFunction(splitOnCommas(tokens.find(tokenMatcher('('))?.items ?? []), tokens.at(-1)?.items ?? []);
};

/** `a(x) for x in xs if b(x)`, and Perl's `a($_) for @xs`. */
const comprehension: Form = (tokens, reader) => {
  const [body, clause] = splitAtFirst(tokens, tokenMatcher('for foreach')) ?? [];
  if (!body || !clause || body.some(isAssignment)) return;
  const [pattern, rest] = splitAtFirst(clause, tokenMatcher('in')) ?? [[makeToken('name', '$_')], clause];
  const end = rest.findIndex(tokenMatcher('if for'));
  const [source, tail] = end < 0 ? [rest, []] : [rest.slice(0, end), rest.slice(end)];
  const made: CodeValue[] = [];
  const turn = () => {
    if (isToken(tail[0], 'for')) made.push(...[evaluateExpression([...body, ...tail], reader)].flat());
    else if (evaluateExpression(tail.slice(1), reader) !== false) made.push(evaluateExpression(body, reader));
  };
  evaluateForEach(pattern, evaluateExpression(source, reader), turn, reader);
  return made;
};

const assignment: Form = (tokens, reader) => {
  const at = tokens.findIndex(isAssignment);
  if (at < 0) return;
  const [target, source] = [tokens.slice(0, at), tokens.slice(at + 1)];
  const operator = tokens[at]?.text.replace(/:?=$/, '');
  const value = evaluateExpression(
    operator ? [...target, makeToken('mark', operator), makeToken('group', '(', source)] : source,
    reader,
  );
  bindPattern(target, value, reader);
  return value;
};

const tuple: Form = (tokens, reader) => (tokens.some(isComma) ? evaluateList(tokens, reader) : undefined);

const alias: Form = (tokens, reader) => {
  const [source, name] = splitAtFirst(tokens, tokenMatcher('as')) ?? [];
  if (!source || !name) return;
  const value = evaluateExpression(source, reader);
  bindPattern(name, value, reader);
  return value;
};

/** `a if b else c`, `a unless b` and `b ? a : c`. */
const choice: Form = (tokens, reader) => {
  const at = tokens.findIndex(tokenMatcher('if unless ?'));
  if (at < 0) return;
  const before = tokens.slice(0, at);
  const [middle, otherwise] = splitAtFirst(tokens.slice(at + 1), tokenMatcher('else :')) ?? [tokens.slice(at + 1), []];
  const [condition, then] = isToken(tokens[at], '?') ? [before, middle] : [middle, before];
  const holds = knownBoolean(evaluateExpression(condition, reader));
  if (holds !== undefined)
    return evaluateExpression(holds !== isToken(tokens[at], 'unless') ? then : otherwise, reader);
  reader.conditionally(() => [evaluateExpression(then, reader), evaluateExpression(otherwise, reader)]);
  return UNKNOWN;
};

const operation: Form = (tokens, reader) => {
  for (const { test, apply, joins } of OPERATORS) {
    if ((joins && !reader.language.dotConcatenates) || !tokens.some(test)) continue;
    const marks = tokens.filter(test);
    return splitTokens(tokens, test)
      .map((operand) => evaluateExpression(operand, reader))
      .reduce((left, right, at) => apply(left, right, marks[at - 1]?.text ?? '', reader));
  }
};

/** From the loosest to the tightest. */
const FORMS = [closure, comprehension, assignment, tuple, alias, choice, operation];

const MAX_LENGTH = 1 << 20;

/** A loop can double a value at each turn. */
const bounded = (value: CodeValue) =>
  (typeof value === 'string' || Array.isArray(value)) && value.length > MAX_LENGTH ? UNKNOWN : value;

export function evaluateExpression(given: CodeToken[], reader: CodeEvaluator): CodeValue {
  const tokens = given.filter((next) => !isNoise(next));
  return reader.withinLimits(tokens.length, () => {
    for (const form of tokens.length > 1 ? FORMS : []) {
      const value = form(tokens, reader);
      if (value !== undefined) return bounded(value);
    }
    return bounded(evaluateChain(tokens, reader));
  });
}
