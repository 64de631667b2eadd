import { UNKNOWN } from '../call.ts';
import { evaluate } from './expressions.ts';
import { member } from './members.ts';
import type { Reader } from './reader.ts';
import { around, entries, is, isComma, oneOf, split, type Token } from './token.ts';
import { argument, named, only, textOf, type Value } from './values.ts';

const isDeclaration = oneOf('const let var my our local export using');
const isRename = oneOf('as :');
const isRest = oneOf('* ...');

/** Assigns to a name, or takes the value apart for a pattern of names. */
export function bind(pattern: Token[], value: Value, reader: Reader): void {
  const target = pattern.filter((next) => !isDeclaration(next));
  const [first, second] = target;
  if (!first) return;
  if (target.some(isComma)) {
    for (const [at, part] of entries(target).entries()) bind(part, only('list', value)?.[at] ?? UNKNOWN, reader);
  } else if (is(first, '{')) {
    for (const [key, ...rest] of entries(first.items)) {
      bind(isRename(rest[0]) ? rest.slice(1) : [key as Token], member(value, key?.text ?? '', reader), reader);
    }
  } else if (first.type === 'group') {
    bind([...first.items, { ...first, type: 'mark', text: ',' }], only('list', value) ?? [value], reader);
  } else if (!second || is(second, ':')) {
    reader.scope.own.set(first.text, value);
  } else if (is(second, '[') && target.length === 2) {
    only('table', reader.scope.get(first.text))?.fields.set(textOf(evaluate(second.items, reader)), value);
  } else evaluate(target, reader);
}

export function bindParameters(parameters: Token[][], args: Value[], reader: Reader): void {
  for (const [at, parameter] of parameters.entries()) {
    const [pattern, fallback] = around(parameter, oneOf('=')) ?? [parameter, []];
    if (isRest(pattern[0])) bind(pattern.slice(1), args.slice(at), reader);
    else {
      const given = is(pattern[0], '{') ? args[at] : (argument(args, at, pattern[0]?.text ?? '') ?? args[at]);
      bind(pattern, given ?? evaluate(fallback, reader), reader);
    }
  }
}

const dotted = (tokens: Token[]) => tokens.map(({ text }) => text).join('');

/** `import a as b`, `from a import b`, and `import b, { c } from 'a'`. */
export function bindImports([keyword, ...rest]: Token[], reader: Reader): void {
  const module = (name: string) => named(reader.language.canonical?.(name) ?? name);
  const [before, after] = around(rest, oneOf('import from')) ?? [rest];
  if (after && is(keyword, 'import')) {
    for (const clause of split(before, isComma)) bind(clause.slice(-1), module(dotted(after)), reader);
    return;
  }
  for (const clause of entries(is(after?.[0], '(') ? (after?.[0]?.items ?? []) : (after ?? before))) {
    const [name, alias] = around(clause, oneOf('as')) ?? [clause, after ? clause : []];
    const value = after ? member(module(dotted(before)), dotted(name), reader) : module(dotted(name));
    if (!isRest(name[0])) bind(alias, value, reader);
    else {
      const prefix = `${dotted(before)}.`;
      const offered = Object.keys(reader.language.calls).filter((known) => known.startsWith(prefix));
      for (const known of offered) reader.scope.own.set(known.slice(prefix.length), named(known));
    }
  }
}
