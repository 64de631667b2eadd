import { mapInOrder } from '../collections.ts';
import { MAX_TEXT_LENGTH } from '../lazy-text.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { patternToRegExp } from '../shell-pattern.ts';
import { accessMember, callStaticMethod } from './dotnet.ts';
import { itemText, joinItems, type PipelineItem, type PowerShellSession } from './session.ts';
import { runTokens } from './statements.ts';
import { bareText, type PowerShellToken, type PowerShellWordPart, splitAt } from './tokenize.ts';

const MAX_ITEMS = 100_000;

/** Evaluates a word. In an expression, a `+` between its parts concatenates them. */
export async function valueOfWord(
  word: PowerShellWordPart[],
  session: PowerShellSession,
  inExpression = false,
): Promise<PipelineItem[]> {
  const pieces: PipelineItem[][] = [];
  for (const [at, part] of word.entries()) {
    const before = word[at - 1];
    if (part.type === 'member') {
      const args = await mapInOrder(splitAt(part.args ?? [], ','), (arg) => valueOfExpression(arg, session));
      if (before?.type === 'type') pieces.push(await callStaticMethod(before.text, part.text, args, session));
      else pieces.push(accessMember(pieces.pop() ?? [], part.text, args));
    } else if (part.type === 'index') {
      const [list = [], key] = [pieces.pop(), joinItems(await valueOfExpression(part.body, session))];
      pieces.push(/^-?\d+$/.test(key) ? [list.at(Number(key)) ?? UNKNOWN] : accessMember(list, key, []));
    } else if (part.type === 'type') {
      if (word.length === 1 || word[at + 1]?.type === 'bare') pieces.push([`[${part.text}]`]);
    } else if (!inExpression || bareText([part]) !== '+') pieces.push(await valueOfPart(part, session));
  }
  return pieces.length === 1 ? (pieces[0] as PipelineItem[]) : [concatenated(pieces)];
}

function concatenated(pieces: PipelineItem[][]): string {
  const texts = pieces.map((piece) => joinItems(piece));
  return texts.reduce((sum, { length }) => sum + length, 0) > MAX_TEXT_LENGTH ? UNKNOWN : texts.join('');
}

async function valueOfPart(part: PowerShellWordPart, session: PowerShellSession): Promise<PipelineItem[]> {
  switch (part.type) {
    case 'variable':
    case 'splat':
      return session.get(part.text);
    case 'string':
      return [concatenated(await mapInOrder(part.parts, (piece) => valueOfPart(piece, session)))];
    case 'group':
    case 'index':
      return session.capture(() => runTokens(part.body, session));
    case 'block':
      return [{ block: part.body }];
    case 'table': {
      const table = new Map<string, PipelineItem[]>();
      for (const [key, , ...value] of splitAt(part.body, ';')) {
        const name = joinItems(await valueOfWord(Array.isArray(key) ? key : [], session));
        table.set(name.toLowerCase(), await runTokens(value, session));
      }
      return [table];
    }
    default:
      return [part.text];
  }
}

const comparison =
  (compare: (left: string, right: string) => boolean | undefined) =>
  (left: PipelineItem[], right: PipelineItem[]): PipelineItem[] => {
    const [a, b] = [joinItems(left), joinItems(right)];
    const result = isKnown(a + b) ? compare(a.toLowerCase(), b.toLowerCase()) : undefined;
    return [result === undefined ? UNKNOWN : result ? 'True' : 'False'];
  };

const OPERATORS = new Map<string, (left: PipelineItem[], right: PipelineItem[]) => PipelineItem[]>([
  ['+', (left, right) => (left.length === 1 ? [concatenated([left, right])] : [...left, ...right].slice(0, MAX_ITEMS))],
  ['-join', (left, right) => [joinItems(left, joinItems(right))]],
  ['-f', (left, right) => [joinItems(left).replace(/\{(\d+)\}/g, (_, at) => itemText(right[at]))]],
  ['-eq', comparison((a, b) => a === b)],
  ['-ne', comparison((a, b) => a !== b)],
  // Only patterns without quantifiers are evaluated, because others could take minutes to match.
  ['-match', comparison((a, b) => (/^(?:[\w^$.|/ -]|\\[./\\])*$/.test(b) ? new RegExp(b).test(a) : undefined))],
  ['-like', comparison((a, b) => patternToRegExp(b)?.test(a))],
]);

export const applyOperator = (operator: string, left: PipelineItem[], right: PipelineItem[]): PipelineItem[] =>
  OPERATORS.get(operator)?.(left, right) ?? [UNKNOWN];

/** Evaluates values, commas and operators from left to right, without precedence. */
export async function valueOfExpression(tokens: PowerShellToken[], session: PowerShellSession) {
  const operands: { operator: string; items: PipelineItem[] }[] = [{ operator: '', items: [] }];
  for (const token of tokens) {
    const operator = bareText(token);
    const last = operands.at(-1) as (typeof operands)[number];
    if (operator && !/^-?\d/.test(operator)) operands.push({ operator, items: [] });
    else if (typeof token !== 'string') {
      for (const item of await valueOfWord(token, session, true))
        if (last.items.length < MAX_ITEMS) last.items.push(item);
    }
  }
  let value: PipelineItem[] = [];
  for (const { operator, items } of operands) value = operator ? applyOperator(operator, value, items) : items;
  return value;
}
