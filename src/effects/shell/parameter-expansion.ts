import type { ParameterExpansionPart, ParameterOperation } from 'unbash';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { hasWildcard, patternToRegExp, unquotePattern } from '../shell-pattern.ts';
import type { WordExpander } from './word-expander.ts';

/** Trimming tries every cut, so it is kept to text as long as a path. */
const MAX_TRIMMED = 1024;

function trimmed(text: string, operator: string, pattern: string): string {
  const matcher = text.length <= MAX_TRIMMED && patternToRegExp(pattern);
  if (!matcher) return UNKNOWN;
  const fromStart = operator.startsWith('#');
  for (let tried = 0; tried <= text.length; tried++) {
    const size = operator.length === 2 ? text.length - tried : tried;
    const cut = fromStart ? size : text.length - size;
    const [head, tail] = [text.slice(0, cut), text.slice(cut)];
    if (matcher.test(fromStart ? head : tail)) return fromStart ? tail : head;
  }
  return text;
}

function replaced(text: string, operator: string, pattern: string, fresh: string): string {
  if (hasWildcard(pattern) || text.length > MAX_TRIMMED) return UNKNOWN;
  const old = unquotePattern(pattern);
  if (operator === '/#') return text.startsWith(old) ? fresh + text.slice(old.length) : text;
  if (operator === '/%') return text.endsWith(old) ? text.slice(0, text.length - old.length) + fresh : text;
  if (!old) return text;
  return operator === '//' ? text.replaceAll(old, () => fresh) : text.replace(old, () => fresh);
}

/** The change that an operator makes to each item of a value. */
async function changeOf(operation: ParameterOperation, words: WordExpander): Promise<(text: string) => string> {
  if (operation.type === 'Remove') {
    const pattern = await words.expandToPattern(operation.operand);
    return (text) => (isKnown(pattern) ? trimmed(text, operation.operator, pattern) : UNKNOWN);
  }
  if (operation.type === 'Replace') {
    const [pattern, fresh] = [
      await words.expandToPattern(operation.pattern),
      await words.expandToText(operation.replacement),
    ];
    return (text) => (isKnown(pattern) ? replaced(text, operation.operator, pattern, fresh) : UNKNOWN);
  }
  if (operation.type !== 'CaseModification') return () => UNKNOWN;
  const recase = (text: string) => (operation.operator.startsWith('^') ? text.toUpperCase() : text.toLowerCase());
  return (text) => text.replace(operation.operator.length === 2 ? /.+/s : /./s, recase);
}

/** The items that `${…}` stands for. A variable that the line did not set may or may not be set. */
export async function expandParameter(part: ParameterExpansionPart, words: WordExpander): Promise<readonly string[]> {
  const { parameter, prefix, operation } = part;
  const { shell } = words;
  const index = part.index ? await words.expandToText(part.index) : /^[@*]$/.test(parameter) ? '@' : '0';
  const isList = index === '@' || index === '*';
  const whole = shell.get(prefix === '!' && !isList ? shell.text(parameter) : parameter);
  const position = Number(/^[a-z_]/i.test(index) ? shell.text(index) : index);
  const isPlaced = whole && (isList || (Number.isInteger(position) && (!position || !whole.includes(UNKNOWN))));
  const items = !isPlaced ? undefined : isList ? whole : whole.slice(position).slice(0, 1);
  if (operation?.type === 'Default') {
    const fallback = await words.expandToText(operation.operand);
    const isUnset = !items?.length || (operation.operator.startsWith(':') && !items.join(''));
    if (operation.operator.endsWith('?')) return items ?? [UNKNOWN];
    if (operation.operator.endsWith('+')) return !items ? [UNKNOWN] : isUnset ? [] : [fallback];
    // The default is what the writer expects where nothing else is set.
    if (isUnset && operation.operator.endsWith('=')) shell.set(parameter, fallback);
    return isUnset || !items ? [fallback] : items;
  }
  const values = items ?? [UNKNOWN];
  if (operation?.type === 'Slice') {
    const from = Number(await words.expandToText(operation.offset)) - Number(/^[@*]$/.test(parameter));
    const length = operation.length ? Number(await words.expandToText(operation.length)) : Number.POSITIVE_INFINITY;
    if (Number.isNaN(from + length) || !values.every(isKnown)) return [UNKNOWN];
    return isList ? values.slice(from).slice(0, length) : values.map((text) => text.slice(from).slice(0, length));
  }
  const change = operation && (await changeOf(operation, words));
  if (!change && !prefix) return values;
  if (!values.every(isKnown)) return [UNKNOWN];
  if (prefix === '#') return [String(isList ? values.length : (values[0]?.length ?? 0))];
  if (prefix === '!' && isList) return values.map((_, at) => String(at));
  return change ? values.map(change) : values;
}
