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
  makeGroup,
  makeToken,
  splitAtFirst,
  splitOnCommas,
  splitTokens,
  tokenMatcher,
} from './token.ts';
import { type CodeValue, knownBoolean } from './values.ts';

/** Evaluates the tokens if they are this kind of expression. Otherwise it returns undefined. */
type ExpressionForm = (tokens: CodeToken[], evaluator: CodeEvaluator) => CodeValue | undefined;

const isAsyncKeyword = tokenMatcher('await async');
const isAssignment = tokenMatcher('= := += .= /=');

const closure: ExpressionForm = (tokens, evaluator) => {
  const [first, second, third] = tokens;
  if (isToken(first, 'lambda')) {
    const [parameters = [], body = []] = splitAtFirst(tokens.slice(1), tokenMatcher(':')) ?? [];
    return evaluator.defineFunction(splitOnCommas(parameters), body);
  }
  if (first && isToken(second, '=>')) {
    const parameters = first.type === 'group' ? splitOnCommas(first.items) : [[first]];
    return evaluator.defineFunction(parameters, isToken(third, '{') ? (third?.items ?? []) : tokens.slice(2));
  }
  if (!tokenMatcher('function sub')(first) || !isToken(tokens.at(-1), '{')) return;
  return evaluator.defineFunctionFrom(tokens);
};

/** `a(x) for x in xs if b(x)`, and Perl's `a($_) for @xs`. */
const comprehension: ExpressionForm = (tokens, evaluator) => {
  const [body, clause] = splitAtFirst(tokens, tokenMatcher('for foreach')) ?? [];
  if (!body || !clause || body.some(isAssignment)) return;
  const [pattern, rest] = splitAtFirst(clause, tokenMatcher('in')) ?? [[makeToken('name', '$_')], clause];
  const end = rest.findIndex(tokenMatcher('if for'));
  const [source, tail] = end < 0 ? [rest, []] : [rest.slice(0, end), rest.slice(end)];
  const results: CodeValue[] = [];
  const iterate = () => {
    if (isToken(tail[0], 'for')) results.push(...[evaluateExpression([...body, ...tail], evaluator)].flat());
    else if (evaluateExpression(tail.slice(1), evaluator) !== false) results.push(evaluateExpression(body, evaluator));
  };
  evaluateForEach(pattern, evaluateExpression(source, evaluator), iterate, evaluator);
  return results;
};

const assignment: ExpressionForm = (tokens, evaluator) => {
  const at = tokens.findIndex(isAssignment);
  if (at < 0) return;
  const [target, source] = [tokens.slice(0, at), tokens.slice(at + 1)];
  const operator = tokens[at]?.text.replace(/:?=$/, '');
  const expanded = operator ? [...target, makeToken('symbol', operator), makeGroup('(', source)] : source;
  const value = evaluateExpression(expanded, evaluator);
  bindPattern(target, value, evaluator);
  return value;
};

const tuple: ExpressionForm = (tokens, evaluator) =>
  tokens.some(isComma) ? evaluateList(tokens, evaluator) : undefined;

const alias: ExpressionForm = (tokens, evaluator) => {
  const [source, name] = splitAtFirst(tokens, tokenMatcher('as')) ?? [];
  if (!source || !name) return;
  const value = evaluateExpression(source, evaluator);
  bindPattern(name, value, evaluator);
  return value;
};

/** `a if b else c`, `a unless b` and `b ? a : c`. */
const conditional: ExpressionForm = (tokens, evaluator) => {
  const at = tokens.findIndex(tokenMatcher('if unless ?'));
  if (at < 0) return;
  const before = tokens.slice(0, at);
  const [middle, otherwise] = splitAtFirst(tokens.slice(at + 1), tokenMatcher('else :')) ?? [tokens.slice(at + 1), []];
  const [condition, then] = isToken(tokens[at], '?') ? [before, middle] : [middle, before];
  const passes = knownBoolean(evaluateExpression(condition, evaluator));
  if (passes !== undefined)
    return evaluateExpression(passes !== isToken(tokens[at], 'unless') ? then : otherwise, evaluator);
  evaluator.conditionally(() => [evaluateExpression(then, evaluator), evaluateExpression(otherwise, evaluator)]);
  return UNKNOWN;
};

const operation: ExpressionForm = (tokens, evaluator) => {
  for (const { test, apply, needsDotConcatenation } of OPERATORS) {
    if ((needsDotConcatenation && !evaluator.language.dotConcatenates) || !tokens.some(test)) continue;
    const operators = tokens.filter(test);
    return splitTokens(tokens, test)
      .map((operand) => evaluateExpression(operand, evaluator))
      .reduce((left, right, at) => apply(left, right, operators[at - 1]?.text ?? '', evaluator));
  }
};

/** From the lowest precedence to the highest. */
const FORMS = [closure, comprehension, assignment, tuple, alias, conditional, operation];

const MAX_LENGTH = 1 << 20;

/** A value that grows too long becomes unknown, since a loop can double it in every iteration. */
const bounded = (value: CodeValue) =>
  (typeof value === 'string' || Array.isArray(value)) && value.length > MAX_LENGTH ? UNKNOWN : value;

export function evaluateExpression(source: CodeToken[], evaluator: CodeEvaluator): CodeValue {
  const tokens = source.filter((next) => !isAsyncKeyword(next));
  return evaluator.withinLimits(tokens.length, () => {
    for (const form of tokens.length > 1 ? FORMS : []) {
      const value = form(tokens, evaluator);
      if (value !== undefined) return bounded(value);
    }
    return bounded(evaluateChain(tokens, evaluator));
  });
}
