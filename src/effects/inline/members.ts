import { getOwnProperty } from '../../shared/own-property.ts';
import { UNKNOWN } from '../program-call.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import { evaluateExpression } from './expressions.ts';
import { evaluateBlock } from './statements.ts';
import { type CodeToken, isToken, splitOnCommas, tokenMatcher } from './token.ts';
import { asKind, type CodeValue, externalName, iterableItems, tableValue, valueKind, valueText } from './values.ts';

const isAccess = tokenMatcher('. ?. -> ::');
const isKey = tokenMatcher(': = =>');
const isSpread = tokenMatcher('... *');
const CONSTANTS = new Map<string, CodeValue>(Object.entries({ true: true, True: true, false: false, False: false }));

const MAX_NAME = 200;

const isString = (token?: CodeToken) => token?.type === 'string' || isToken(token, '"');

/** Evaluates a value and the member accesses, calls and indexes that follow it. */
export function evaluateChain(tokens: CodeToken[], evaluator: CodeEvaluator): CodeValue {
  let value: CodeValue | undefined;
  for (let at = 0; at < tokens.length; at++) {
    const next = tokens[at] as CodeToken;
    if (value !== undefined && isAccess(next)) {
      const isCalled = isToken(tokens[++at + 1], '(');
      value = evaluateMember(value, tokens[at]?.text ?? '', evaluator, isCalled);
    } else if (value !== undefined && isToken(next, '('))
      value = evaluator.call(value, evaluateArguments(next.items, evaluator));
    else if (value !== undefined && isToken(next, '[')) value = evaluateIndex(value, next.items, evaluator);
    else if (isString(next) && isString(tokens[at - 1]))
      value = valueText(value) + valueText(evaluatePrimary(next, evaluator, false));
    else value = next.type === 'symbol' ? undefined : evaluatePrimary(next, evaluator, isToken(tokens[at + 1], '('));
  }
  return value ?? UNKNOWN;
}

function evaluatePrimary({ type, text, items }: CodeToken, evaluator: CodeEvaluator, isCalled: boolean): CodeValue {
  if (type === 'string') return text;
  if (type === 'name')
    return evaluator.scope.get(text) ?? CONSTANTS.get(text) ?? resolveName(text, evaluator, isCalled);
  if (text === '(') return evaluateExpression(items, evaluator);
  if (text === '"') return items.map((part) => valueText(evaluateExpression([part], evaluator))).join('');
  const parts = splitOnCommas(items);
  const isKeySeparator = tokenMatcher(text === '{' ? ': =>' : '=>');
  const isTable = parts.every((part) => isKeySeparator(part[1]) || (text === '{' && part.length === 1));
  if (isTable && (parts.length || text === '{')) return tableValue(parts.map((part) => evaluateField(part, evaluator)));
  if (text === '[') return evaluateList(items, evaluator);
  evaluateBlock(items, evaluator);
  return UNKNOWN;
}

function evaluateField([key, mark, ...value]: CodeToken[], evaluator: CodeEvaluator): [string, CodeValue] {
  const { type, text } = key as CodeToken;
  const isLiteralKey = type === 'name' && (evaluator.language.lexer.lines === 'braces' || !evaluator.scope.get(text));
  const name = isLiteralKey ? text : valueText(evaluateExpression([key as CodeToken], evaluator));
  return [name, evaluateExpression(mark ? value : [key as CodeToken], evaluator)];
}

export function evaluateList(tokens: CodeToken[], evaluator: CodeEvaluator): CodeValue[] {
  if (tokens.some(tokenMatcher('for'))) return [evaluateExpression(tokens, evaluator)].flat();
  return splitOnCommas(tokens).flatMap((entry) =>
    isSpread(entry[0])
      ? (iterableItems(evaluateExpression(entry.slice(1), evaluator)) ?? UNKNOWN)
      : [evaluateExpression(entry, evaluator)],
  );
}

/** Evaluates a call's arguments. Keyword arguments are collected into one table, which comes last. */
function evaluateArguments(tokens: CodeToken[], evaluator: CodeEvaluator): CodeValue[] {
  if (tokens.some(tokenMatcher('for'))) return [evaluateExpression(tokens, evaluator)];
  const isKeyword = ([name, mark]: CodeToken[]) => name?.type === 'name' && isKey(mark) && !isToken(mark, '=>');
  const entries = splitOnCommas(tokens);
  const keywords = entries
    .filter(isKeyword)
    .map(([name, , ...value]): [string, CodeValue] => [name?.text ?? '', evaluateExpression(value, evaluator)]);
  const positional = entries.filter((entry) => !isKeyword(entry)).flatMap((entry) => evaluateList(entry, evaluator));
  return keywords.length ? [...positional, tableValue(keywords)] : positional;
}

function evaluateIndex(value: CodeValue, index: CodeToken[], evaluator: CodeEvaluator): CodeValue {
  const list = asKind('list', value);
  const [, from, slice] = /^(-?\d+)(:?)$/.exec(index.map(({ text }) => text).join('')) ?? [];
  if (list && from) return (slice ? list.slice(Number(from)) : list.at(Number(from))) ?? UNKNOWN;
  const key = valueText(evaluateExpression(index, evaluator));
  if (!asKind('name', value)) return asKind('table', value)?.fields.get(key) ?? UNKNOWN;
  const indexHandler = getOwnProperty(evaluator.language.calls, `${asKind('name', value)?.name}.[]`);
  return indexHandler ? (indexHandler([key], evaluator) ?? UNKNOWN) : evaluateMember(value, key, evaluator);
}

export function evaluateMember(owner: CodeValue, key: string, evaluator: CodeEvaluator, isCalled = false): CodeValue {
  const { name, receiver } = asKind('name', owner) ?? {};
  if (receiver !== undefined || (name?.length ?? 0) > MAX_NAME) return UNKNOWN;
  if (name !== undefined && key === 'then') return externalName('<name>.then', owner);
  if (name !== undefined) return resolveName(`${name}.${key}`, evaluator, isCalled);
  const method = `<${valueKind(owner)}>.${key}`;
  return asKind('table', owner)?.fields.get(key) ?? resolveName(method, evaluator, isCalled, owner);
}

/** The value of a library property, such as `os.sep`. Any other name is returned in its canonical spelling. */
function resolveName(typed: string, evaluator: CodeEvaluator, isCalled: boolean, receiver?: CodeValue): CodeValue {
  const { canonicalName, properties, calls } = evaluator.language;
  const name = canonicalName?.(typed) ?? typed;
  const property = isCalled && getOwnProperty(calls, name) ? undefined : getOwnProperty(properties, name);
  if (!property) return externalName(name, receiver);
  return property(receiver === undefined ? [] : [receiver], evaluator) ?? UNKNOWN;
}
