import { UNKNOWN } from '../call.ts';
import { evaluate } from './expressions.ts';
import { lookUp } from './language.ts';
import type { Reader } from './reader.ts';
import { runBlock } from './statements.ts';
import { entries, is, oneOf, type Token } from './token.ts';
import { itemsOf, kindOf, type Name, only, tableOf, textOf, type Value } from './values.ts';

const isAccess = oneOf('. ?. -> ::');
const isKey = oneOf(': = =>');
const isSpread = oneOf('... *');
const CONSTANTS = new Map<string, Value>(Object.entries({ true: true, True: true, false: false, False: false }));

const MAX_NAME = 200;

const isText = (token?: Token) => token?.type === 'string' || is(token, '"');

/** A value and what follows it: members, calls and indexes. */
export function chain(tokens: Token[], reader: Reader): Value {
  let value: Value | undefined;
  for (let at = 0; at < tokens.length; at++) {
    const next = tokens[at] as Token;
    if (value !== undefined && isAccess(next)) {
      const isCalled = is(tokens[++at + 1], '(');
      value = member(value, tokens[at]?.text ?? '', reader, isCalled);
    } else if (value !== undefined && is(next, '(')) value = reader.call(value, argumentsOf(next.items, reader));
    else if (value !== undefined && is(next, '[')) value = indexed(value, next.items, reader);
    else if (isText(next) && isText(tokens[at - 1])) value = textOf(value) + textOf(primary(next, reader, false));
    else value = next.type === 'mark' ? undefined : primary(next, reader, is(tokens[at + 1], '('));
  }
  return value ?? UNKNOWN;
}

function primary({ type, text, items }: Token, reader: Reader, isCalled: boolean): Value {
  if (type === 'string') return text;
  if (type === 'name')
    return reader.scope.get(text) ?? CONSTANTS.get(text) ?? resolved({ kind: 'name', name: text }, reader, isCalled);
  if (text === '(') return evaluate(items, reader);
  if (text === '"') return items.map((part) => textOf(evaluate([part], reader))).join('');
  const parts = entries(items);
  const isTable = parts.every(
    (part) => keyOf(part, text === '{' ? ': =>' : '=>') || (text === '{' && part.length === 1),
  );
  if (isTable && (parts.length || text === '{')) return tableOf(parts.map((part) => field(part, reader)));
  if (text === '[') return listOf(items, reader);
  runBlock(items, reader);
  return UNKNOWN;
}

const keyOf = ([, mark]: Token[], marks: string) => oneOf(marks)(mark);

function field([key, mark, ...value]: Token[], reader: Reader): [string, Value] {
  const { type, text } = key as Token;
  const held = type === 'name' && reader.language.lexicon.lines === 'braces' ? text : undefined;
  const name = held ?? (type === 'name' && !reader.scope.get(text) ? text : textOf(evaluate([key as Token], reader)));
  return [name, evaluate(mark ? value : [key as Token], reader)];
}

export function listOf(tokens: Token[], reader: Reader): Value[] {
  if (tokens.some(oneOf('for'))) return [evaluate(tokens, reader)].flat();
  return entries(tokens).flatMap((entry) =>
    isSpread(entry[0]) ? (itemsOf(evaluate(entry.slice(1), reader)) ?? UNKNOWN) : [evaluate(entry, reader)],
  );
}

/** Keyword arguments come last, as one table. */
function argumentsOf(tokens: Token[], reader: Reader): Value[] {
  if (tokens.some(oneOf('for'))) return [evaluate(tokens, reader)];
  const isKeyword = ([name, mark]: Token[]) => name?.type === 'name' && isKey(mark) && !is(mark, '=>');
  const given = entries(tokens);
  const keywords = given
    .filter(isKeyword)
    .map(([name, , ...value]): [string, Value] => [name?.text ?? '', evaluate(value, reader)]);
  const positional = given.filter((entry) => !isKeyword(entry)).flatMap((entry) => listOf(entry, reader));
  return keywords.length ? [...positional, tableOf(keywords)] : positional;
}

function indexed(value: Value, index: Token[], reader: Reader): Value {
  const list = only('list', value);
  const [, from, slice] = /^(-?\d+)(:?)$/.exec(index.map(({ text }) => text).join('')) ?? [];
  if (list && from) return (slice ? list.slice(Number(from)) : list.at(Number(from))) ?? UNKNOWN;
  const key = textOf(evaluate(index, reader));
  if (!only('name', value)) return only('table', value)?.fields.get(key) ?? UNKNOWN;
  const byCall = lookUp(reader.language.calls, `${only('name', value)?.name}.[]`);
  return byCall ? (byCall([key], reader) ?? UNKNOWN) : member(value, key, reader);
}

export function member(owner: Value, key: string, reader: Reader, isCalled = false): Value {
  const { name, receiver } = only('name', owner) ?? {};
  if (receiver !== undefined || (name?.length ?? 0) > MAX_NAME) return UNKNOWN;
  if (name !== undefined && key === 'then') return { kind: 'name', name: '<name>.then', receiver: owner };
  if (name !== undefined) return resolved({ kind: 'name', name: `${name}.${key}` }, reader, isCalled);
  const method: Name = { kind: 'name', name: `<${kindOf(owner)}>.${key}`, receiver: owner };
  return only('table', owner)?.fields.get(key) ?? resolved(method, reader, isCalled);
}

function resolved(found: Name, reader: Reader, isCalled: boolean): Value {
  const { canonical, properties, calls } = reader.language;
  const name = canonical?.(found.name) ?? found.name;
  const property = isCalled && lookUp(calls, name) ? undefined : lookUp(properties, name);
  return property
    ? (property(found.receiver === undefined ? [] : [found.receiver], reader) ?? UNKNOWN)
    : { ...found, name };
}
