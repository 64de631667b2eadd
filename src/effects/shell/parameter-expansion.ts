import type { ParameterExpansionPart, ParameterOperation } from 'unbash';
import { MAX_GLIMPSE } from '../data-flow.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { hasWildcard, patternToRegExp, unquotePattern } from '../shell-pattern.ts';
import { environmentTemplate, noteChecked } from './empty-variables.ts';
import { argumentOrigins, type Origin, valueOrigins } from './origins.ts';
import type { Shell } from './shell.ts';
import type { WordExpander } from './word-expander.ts';

/** Removing a prefix or suffix tries every length, so longer text than a usual path counts as unknown. */
const MAX_OPERAND_LENGTH = 1024;

function removeAffix(text: string, operator: string, pattern: string): string {
  const matcher = text.length <= MAX_OPERAND_LENGTH && patternToRegExp(pattern);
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

function replacePattern(text: string, operator: string, pattern: string, replacement: string): string {
  if (hasWildcard(pattern) || text.length > MAX_OPERAND_LENGTH) return UNKNOWN;
  const old = unquotePattern(pattern);
  if (operator === '/#') return text.startsWith(old) ? replacement + text.slice(old.length) : text;
  if (operator === '/%') return text.endsWith(old) ? text.slice(0, text.length - old.length) + replacement : text;
  if (!old) return text;
  return operator === '//' ? text.replaceAll(old, () => replacement) : text.replace(old, () => replacement);
}

/** The change that an operator makes to each item of a value. */
async function transformFor(operation: ParameterOperation, expander: WordExpander): Promise<(text: string) => string> {
  if (operation.type === 'Remove') {
    const pattern = await expander.expandToPattern(operation.operand);
    return (text) => (isKnown(pattern) ? removeAffix(text, operation.operator, pattern) : UNKNOWN);
  }
  if (operation.type === 'Replace') {
    const pattern = await expander.expandToPattern(operation.pattern);
    const replacement = await expander.expandToText(operation.replacement);
    return (text) => (isKnown(pattern) ? replacePattern(text, operation.operator, pattern, replacement) : UNKNOWN);
  }
  if (operation.type !== 'CaseModification') return () => UNKNOWN;
  const recase = (text: string) => (operation.operator.startsWith('^') ? text.toUpperCase() : text.toLowerCase());
  return (text) => text.replace(operation.operator.length === 2 ? /.+/s : /./s, recase);
}

export function variableOrigin(shell: Shell, name: string): Origin | undefined {
  if (/^[1-9]$/.test(name)) return argumentOrigins.get(shell.args)?.[+name - 1];
  const value = shell.get(name);
  if (value) return valueOrigins.get(value);
  return { template: environmentTemplate(shell, name), sources: [{ kind: 'variable', name }] };
}

/** The origin of `${…}`, which expanded to `text`. */
export function parameterOrigin(
  { parameter, prefix, operation }: ParameterExpansionPart,
  shell: Shell,
  text: string,
): Origin | undefined {
  const origin = prefix === '#' ? undefined : variableOrigin(shell, prefix === '!' ? shell.text(parameter) : parameter);
  if (!origin) return undefined;
  if (operation?.type === 'Slice') {
    const length = operation.length
      ? Number(operation.length.value)
      : -Number(operation.offset.value.replace(/[()]/g, ''));
    return length > 0 && length <= MAX_GLIMPSE ? undefined : { ...origin, template: text };
  }
  if (operation?.type === 'Replace' && /^[?*]$/.test(operation.pattern.text)) return undefined;
  if (operation?.type !== 'Default') return origin;
  if (operation.operator.endsWith('+')) return undefined;
  if (operation.operator.endsWith('?')) {
    noteChecked(shell, [origin]);
    return origin;
  }
  const sources = origin.sources.map((source) =>
    source.kind === 'variable' ? { ...source, hasDefault: true } : source,
  );
  return { template: operation.operand.text ? text : origin.template, sources };
}

/** The items that `${…}` expands to. A variable that the command line did not set is unknown. */
export async function expandParameter(
  part: ParameterExpansionPart,
  expander: WordExpander,
): Promise<readonly string[]> {
  const { parameter, prefix, operation } = part;
  const { shell } = expander;
  const index = part.index ? await expander.expandToText(part.index) : /^[@*]$/.test(parameter) ? '@' : '0';
  const isList = index === '@' || index === '*';
  const whole = shell.get(prefix === '!' && !isList ? shell.text(parameter) : parameter);
  const position = Number(/^[a-z_]/i.test(index) ? shell.text(index) : index);
  const isIndexKnown = whole && (isList || (Number.isInteger(position) && (!position || !whole.includes(UNKNOWN))));
  const items = !isIndexKnown ? undefined : isList ? whole : whole.slice(position).slice(0, 1);
  if (operation?.type === 'Default') {
    const fallback = await expander.expandToText(operation.operand);
    const isUnset = !items?.length || (operation.operator.startsWith(':') && !items.join(''));
    if (operation.operator.endsWith('?')) return items ?? [UNKNOWN];
    if (operation.operator.endsWith('+')) return !items ? [UNKNOWN] : isUnset ? [] : [fallback];
    // For an unknown variable, assume the default: it is the value that the command's author expects.
    if (!items) shell.line.isExact = false;
    if (isUnset && operation.operator.endsWith('=')) shell.set(parameter, fallback);
    return isUnset || !items ? [fallback] : items;
  }
  const values = items ?? [UNKNOWN];
  if (operation?.type === 'Slice') {
    const from = Number(await expander.expandToText(operation.offset)) - Number(/^[@*]$/.test(parameter));
    const length = operation.length ? Number(await expander.expandToText(operation.length)) : Number.POSITIVE_INFINITY;
    if (Number.isNaN(from + length) || !values.every(isKnown)) return [UNKNOWN];
    return isList ? values.slice(from).slice(0, length) : values.map((text) => text.slice(from).slice(0, length));
  }
  const transform = operation && (await transformFor(operation, expander));
  if (!transform && !prefix) return values;
  if (!values.every(isKnown)) return [UNKNOWN];
  if (prefix === '#') return [String(isList ? values.length : (values[0]?.length ?? 0))];
  if (prefix === '!' && isList) return values.map((_, at) => String(at));
  return transform ? values.map(transform) : values;
}
