import { UNKNOWN } from '../program-call.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import { evaluateExpression } from './expressions.ts';
import { findLibraryHandler } from './language.ts';
import { evaluateBlock } from './statements.ts';
import { type CodeToken, isToken, splitOnCommas, tokenMatcher } from './token.ts';
import {
  asKind,
  type CodeValue,
  type ExternalName,
  iterableItems,
  tableValue,
  valueKind,
  valueText,
} from './values.ts';

const isAccess = tokenMatcher('. ?. -> ::');
const isKey = tokenMatcher(': = =>');
const isSpread = tokenMatcher('... *');
const CONSTANTS = new Map<string, CodeValue>(Object.entries({ true: true, True: true, false: false, False: false }));

const MAX_NAME = 200;

const isText = (token?: CodeToken) => token?.type === 'string' || isToken(token, '"');

/** A value and what follows it: members, calls and indexes. */
export function evaluateChain(tokens: CodeToken[], reader: CodeEvaluator): CodeValue {
  let value: CodeValue | undefined;
  for (let at = 0; at < tokens.length; at++) {
    const next = tokens[at] as CodeToken;
    if (value !== undefined && isAccess(next)) {
      const isCalled = isToken(tokens[++at + 1], '(');
      value = evaluateMember(value, tokens[at]?.text ?? '', reader, isCalled);
    } else if (value !== undefined && isToken(next, '(')) value = reader.call(value, argumentsOf(next.items, reader));
    else if (value !== undefined && isToken(next, '[')) value = indexed(value, next.items, reader);
    else if (isText(next) && isText(tokens[at - 1])) value = valueText(value) + valueText(primary(next, reader, false));
    else value = next.type === 'mark' ? undefined : primary(next, reader, isToken(tokens[at + 1], '('));
  }
  return value ?? UNKNOWN;
}

function primary({ type, text, items }: CodeToken, reader: CodeEvaluator, isCalled: boolean): CodeValue {
  if (type === 'string') return text;
  if (type === 'name')
    return reader.scope.get(text) ?? CONSTANTS.get(text) ?? resolved({ kind: 'name', name: text }, reader, isCalled);
  if (text === '(') return evaluateExpression(items, reader);
  if (text === '"') return items.map((part) => valueText(evaluateExpression([part], reader))).join('');
  const parts = splitOnCommas(items);
  const isTable = parts.every(
    (part) => keyOf(part, text === '{' ? ': =>' : '=>') || (text === '{' && part.length === 1),
  );
  if (isTable && (parts.length || text === '{')) return tableValue(parts.map((part) => field(part, reader)));
  if (text === '[') return evaluateList(items, reader);
  evaluateBlock(items, reader);
  return UNKNOWN;
}

const keyOf = ([, mark]: CodeToken[], marks: string) => tokenMatcher(marks)(mark);

function field([key, mark, ...value]: CodeToken[], reader: CodeEvaluator): [string, CodeValue] {
  const { type, text } = key as CodeToken;
  const held = type === 'name' && reader.language.lexicon.lines === 'braces' ? text : undefined;
  const name =
    held ??
    (type === 'name' && !reader.scope.get(text) ? text : valueText(evaluateExpression([key as CodeToken], reader)));
  return [name, evaluateExpression(mark ? value : [key as CodeToken], reader)];
}

export function evaluateList(tokens: CodeToken[], reader: CodeEvaluator): CodeValue[] {
  if (tokens.some(tokenMatcher('for'))) return [evaluateExpression(tokens, reader)].flat();
  return splitOnCommas(tokens).flatMap((entry) =>
    isSpread(entry[0])
      ? (iterableItems(evaluateExpression(entry.slice(1), reader)) ?? UNKNOWN)
      : [evaluateExpression(entry, reader)],
  );
}

/** Keyword arguments come last, as one table. */
function argumentsOf(tokens: CodeToken[], reader: CodeEvaluator): CodeValue[] {
  if (tokens.some(tokenMatcher('for'))) return [evaluateExpression(tokens, reader)];
  const isKeyword = ([name, mark]: CodeToken[]) => name?.type === 'name' && isKey(mark) && !isToken(mark, '=>');
  const given = splitOnCommas(tokens);
  const keywords = given
    .filter(isKeyword)
    .map(([name, , ...value]): [string, CodeValue] => [name?.text ?? '', evaluateExpression(value, reader)]);
  const positional = given.filter((entry) => !isKeyword(entry)).flatMap((entry) => evaluateList(entry, reader));
  return keywords.length ? [...positional, tableValue(keywords)] : positional;
}

function indexed(value: CodeValue, index: CodeToken[], reader: CodeEvaluator): CodeValue {
  const list = asKind('list', value);
  const [, from, slice] = /^(-?\d+)(:?)$/.exec(index.map(({ text }) => text).join('')) ?? [];
  if (list && from) return (slice ? list.slice(Number(from)) : list.at(Number(from))) ?? UNKNOWN;
  const key = valueText(evaluateExpression(index, reader));
  if (!asKind('name', value)) return asKind('table', value)?.fields.get(key) ?? UNKNOWN;
  const byCall = findLibraryHandler(reader.language.calls, `${asKind('name', value)?.name}.[]`);
  return byCall ? (byCall([key], reader) ?? UNKNOWN) : evaluateMember(value, key, reader);
}

export function evaluateMember(owner: CodeValue, key: string, reader: CodeEvaluator, isCalled = false): CodeValue {
  const { name, receiver } = asKind('name', owner) ?? {};
  if (receiver !== undefined || (name?.length ?? 0) > MAX_NAME) return UNKNOWN;
  if (name !== undefined && key === 'then') return { kind: 'name', name: '<name>.then', receiver: owner };
  if (name !== undefined) return resolved({ kind: 'name', name: `${name}.${key}` }, reader, isCalled);
  const method: ExternalName = { kind: 'name', name: `<${valueKind(owner)}>.${key}`, receiver: owner };
  return asKind('table', owner)?.fields.get(key) ?? resolved(method, reader, isCalled);
}

function resolved(found: ExternalName, reader: CodeEvaluator, isCalled: boolean): CodeValue {
  const { canonicalName: canonical, properties, calls } = reader.language;
  const name = canonical?.(found.name) ?? found.name;
  const property = isCalled && findLibraryHandler(calls, name) ? undefined : findLibraryHandler(properties, name);
  return property
    ? (property(found.receiver === undefined ? [] : [found.receiver], reader) ?? UNKNOWN)
    : { ...found, name };
}
