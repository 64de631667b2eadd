import { UNKNOWN } from '../program-call.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import { evaluateExpression } from './expressions.ts';
import { evaluateMember } from './members.ts';
import { type CodeToken, isComma, isToken, splitAtFirst, splitOnCommas, splitTokens, tokenMatcher } from './token.ts';
import { asKind, type CodeValue, externalName, keywordArgument, valueText } from './values.ts';

const isDeclaration = tokenMatcher('const let var my our local export using');
const isRename = tokenMatcher('as :');
const isRest = tokenMatcher('* ...');

/** Assigns to a name or an index, or destructures the value into a pattern of names. */
export function bindPattern(pattern: CodeToken[], value: CodeValue, evaluator: CodeEvaluator): void {
  const target = pattern.filter((next) => !isDeclaration(next));
  const [first, second] = target;
  if (!first) return;
  if (target.some(isComma)) {
    for (const [at, part] of splitOnCommas(target).entries())
      bindPattern(part, asKind('list', value)?.[at] ?? UNKNOWN, evaluator);
  } else if (isToken(first, '{')) {
    for (const [key, ...rest] of splitOnCommas(first.items)) {
      const name = isRename(rest[0]) ? rest.slice(1) : [key as CodeToken];
      bindPattern(name, evaluateMember(value, key?.text ?? '', evaluator), evaluator);
    }
  } else if (first.type === 'group') {
    bindPattern([...first.items, { ...first, type: 'symbol', text: ',' }], asKind('list', value) ?? [value], evaluator);
  } else if (!second || isToken(second, ':')) {
    evaluator.scope.variables.set(first.text, value);
  } else if (isToken(second, '[') && target.length === 2) {
    const table = asKind('table', evaluator.scope.get(first.text));
    table?.fields.set(valueText(evaluateExpression(second.items, evaluator)), value);
  } else evaluateExpression(target, evaluator);
}

export function bindParameters(parameters: CodeToken[][], args: CodeValue[], evaluator: CodeEvaluator): void {
  for (const [at, parameter] of parameters.entries()) {
    const [pattern, fallback] = splitAtFirst(parameter, tokenMatcher('=')) ?? [parameter, []];
    if (isRest(pattern[0])) bindPattern(pattern.slice(1), args.slice(at), evaluator);
    else {
      const byName = isToken(pattern[0], '{') ? undefined : keywordArgument(args, pattern[0]?.text ?? '');
      bindPattern(pattern, byName ?? args[at] ?? evaluateExpression(fallback, evaluator), evaluator);
    }
  }
}

const dotted = (tokens: CodeToken[]) => tokens.map(({ text }) => text).join('');

/** `import a as b`, `from a import b`, and `import b, { c } from 'a'`. */
export function bindImports([keyword, ...rest]: CodeToken[], evaluator: CodeEvaluator): void {
  const module = (name: string) => externalName(evaluator.language.canonicalName?.(name) ?? name);
  const [before, after] = splitAtFirst(rest, tokenMatcher('import from')) ?? [rest];
  if (after && isToken(keyword, 'import')) {
    for (const clause of splitTokens(before, isComma)) bindPattern(clause.slice(-1), module(dotted(after)), evaluator);
    return;
  }
  for (const clause of splitOnCommas(isToken(after?.[0], '(') ? (after?.[0]?.items ?? []) : (after ?? before))) {
    const [name, alias] = splitAtFirst(clause, tokenMatcher('as')) ?? [clause, after ? clause : []];
    const value = after ? evaluateMember(module(dotted(before)), dotted(name), evaluator) : module(dotted(name));
    if (!isRest(name[0])) bindPattern(alias, value, evaluator);
    else {
      const prefix = `${dotted(before)}.`;
      const exported = Object.keys(evaluator.language.calls).filter((known) => known.startsWith(prefix));
      for (const known of exported) evaluator.scope.variables.set(known.slice(prefix.length), externalName(known));
    }
  }
}
