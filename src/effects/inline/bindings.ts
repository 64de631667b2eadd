import { UNKNOWN } from '../program-call.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import { evaluateExpression } from './expressions.ts';
import { evaluateMember } from './members.ts';
import { type CodeToken, isComma, isToken, splitAtFirst, splitOnCommas, splitTokens, tokenMatcher } from './token.ts';
import { asKind, type CodeValue, externalName, keywordOrPositional, valueText } from './values.ts';

const isDeclaration = tokenMatcher('const let var my our local export using');
const isRename = tokenMatcher('as :');
const isRest = tokenMatcher('* ...');

/** Assigns to a name, or takes the value apart for a pattern of names. */
export function bindPattern(pattern: CodeToken[], value: CodeValue, reader: CodeEvaluator): void {
  const target = pattern.filter((next) => !isDeclaration(next));
  const [first, second] = target;
  if (!first) return;
  if (target.some(isComma)) {
    for (const [at, part] of splitOnCommas(target).entries())
      bindPattern(part, asKind('list', value)?.[at] ?? UNKNOWN, reader);
  } else if (isToken(first, '{')) {
    for (const [key, ...rest] of splitOnCommas(first.items)) {
      bindPattern(
        isRename(rest[0]) ? rest.slice(1) : [key as CodeToken],
        evaluateMember(value, key?.text ?? '', reader),
        reader,
      );
    }
  } else if (first.type === 'group') {
    bindPattern([...first.items, { ...first, type: 'mark', text: ',' }], asKind('list', value) ?? [value], reader);
  } else if (!second || isToken(second, ':')) {
    reader.scope.variables.set(first.text, value);
  } else if (isToken(second, '[') && target.length === 2) {
    asKind('table', reader.scope.get(first.text))?.fields.set(
      valueText(evaluateExpression(second.items, reader)),
      value,
    );
  } else evaluateExpression(target, reader);
}

export function bindParameters(parameters: CodeToken[][], args: CodeValue[], reader: CodeEvaluator): void {
  for (const [at, parameter] of parameters.entries()) {
    const [pattern, fallback] = splitAtFirst(parameter, tokenMatcher('=')) ?? [parameter, []];
    if (isRest(pattern[0])) bindPattern(pattern.slice(1), args.slice(at), reader);
    else {
      const given = isToken(pattern[0], '{')
        ? args[at]
        : (keywordOrPositional(args, at, pattern[0]?.text ?? '') ?? args[at]);
      bindPattern(pattern, given ?? evaluateExpression(fallback, reader), reader);
    }
  }
}

const dotted = (tokens: CodeToken[]) => tokens.map(({ text }) => text).join('');

/** `import a as b`, `from a import b`, and `import b, { c } from 'a'`. */
export function bindImports([keyword, ...rest]: CodeToken[], reader: CodeEvaluator): void {
  const module = (name: string) => externalName(reader.language.canonicalName?.(name) ?? name);
  const [before, after] = splitAtFirst(rest, tokenMatcher('import from')) ?? [rest];
  if (after && isToken(keyword, 'import')) {
    for (const clause of splitTokens(before, isComma)) bindPattern(clause.slice(-1), module(dotted(after)), reader);
    return;
  }
  for (const clause of splitOnCommas(isToken(after?.[0], '(') ? (after?.[0]?.items ?? []) : (after ?? before))) {
    const [name, alias] = splitAtFirst(clause, tokenMatcher('as')) ?? [clause, after ? clause : []];
    const value = after ? evaluateMember(module(dotted(before)), dotted(name), reader) : module(dotted(name));
    if (!isRest(name[0])) bindPattern(alias, value, reader);
    else {
      const prefix = `${dotted(before)}.`;
      const offered = Object.keys(reader.language.calls).filter((known) => known.startsWith(prefix));
      for (const known of offered) reader.scope.variables.set(known.slice(prefix.length), externalName(known));
    }
  }
}
