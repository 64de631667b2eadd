import { isKnown, UNKNOWN } from '../call.ts';
import { patternOf } from '../pattern.ts';
import { MAX_TEXT } from '../streams.ts';
import { callStatic, memberOf } from './dotnet.ts';
import { type Item, joined, type Session, textOf } from './session.ts';
import { runTokens } from './statements.ts';
import { bareText, type Part, splitAt, type Token } from './tokenize.ts';

const MAX_ITEMS = 100_000;

/** What a word stands for. In an expression, a `+` between its pieces joins them. */
export async function valueOfWord(word: Part[], session: Session, inExpression = false): Promise<Item[]> {
  const pieces: Item[][] = [];
  for (const [at, part] of word.entries()) {
    const before = word[at - 1];
    if (part.type === 'member') {
      const args: Item[][] = [];
      for (const arg of splitAt(part.args ?? [], ',')) args.push(await valueOfExpression(arg, session));
      const owner = before?.type === 'type' ? before.text : undefined;
      pieces.push(
        owner ? await callStatic(owner, part.text, args, session) : memberOf(pieces.pop() ?? [], part.text, args),
      );
    } else if (part.type === 'index') {
      const [list = [], key] = [pieces.pop(), joined(await valueOfExpression(part.body, session))];
      pieces.push(/^-?\d+$/.test(key) ? [list.at(Number(key)) ?? UNKNOWN] : memberOf(list, key, []));
    } else if (part.type === 'type') {
      if (word.length === 1 || word[at + 1]?.type === 'bare') pieces.push([`[${part.text}]`]);
    } else if (!inExpression || bareText([part]) !== '+') pieces.push(await valueOfPart(part, session));
  }
  return pieces.length === 1 ? (pieces[0] as Item[]) : [concatenated(pieces)];
}

function concatenated(pieces: Item[][]): string {
  const texts = pieces.map((piece) => joined(piece));
  return texts.reduce((sum, { length }) => sum + length, 0) > MAX_TEXT ? UNKNOWN : texts.join('');
}

async function valueOfPart(part: Part, session: Session): Promise<Item[]> {
  switch (part.type) {
    case 'variable':
    case 'splat':
      return session.get(part.text);
    case 'string': {
      const pieces: Item[][] = [];
      for (const piece of part.parts) pieces.push(await valueOfPart(piece, session));
      return [concatenated(pieces)];
    }
    case 'group':
    case 'index':
      return runTokens(part.body, session);
    case 'block':
      return [{ block: part.body }];
    case 'table': {
      const table = new Map<string, Item[]>();
      for (const [key, , ...value] of splitAt(part.body, ';')) {
        table.set(
          joined(await valueOfWord(Array.isArray(key) ? key : [], session)).toLowerCase(),
          await runTokens(value, session),
        );
      }
      return [table];
    }
    default:
      return [part.text];
  }
}

const test =
  (holds: (left: string, right: string) => boolean | undefined) =>
  (left: Item[], right: Item[]): Item[] => {
    const [a, b] = [joined(left), joined(right)];
    const result = isKnown(a + b) ? holds(a.toLowerCase(), b.toLowerCase()) : undefined;
    return [result === undefined ? UNKNOWN : result ? 'True' : 'False'];
  };

const OPERATORS = new Map<string, (left: Item[], right: Item[]) => Item[]>([
  ['+', (left, right) => (left.length === 1 ? [concatenated([left, right])] : [...left, ...right].slice(0, MAX_ITEMS))],
  ['-join', (left, right) => [joined(left, joined(right))]],
  ['-f', (left, right) => [joined(left).replace(/\{(\d+)\}/g, (_, at) => textOf(right[at]))]],
  ['-eq', test((a, b) => a === b)],
  ['-ne', test((a, b) => a !== b)],
  // A pattern with repeats could take minutes to match.
  ['-match', test((a, b) => (/^(?:[\w^$.|/ -]|\\[./\\])*$/.test(b) ? new RegExp(b).test(a) : undefined))],
  ['-like', test((a, b) => patternOf(b)?.test(a))],
]);

export const operate = (operator: string, left: Item[], right: Item[]): Item[] =>
  OPERATORS.get(operator)?.(left, right) ?? [UNKNOWN];

/** Values, commas and operators, from left to right. */
export async function valueOfExpression(tokens: Token[], session: Session): Promise<Item[]> {
  const operands: { operator: string; items: Item[] }[] = [{ operator: '', items: [] }];
  for (const token of tokens) {
    const operator = bareText(token);
    const last = operands.at(-1) as (typeof operands)[number];
    if (operator && !/^-?\d/.test(operator)) operands.push({ operator, items: [] });
    else if (typeof token !== 'string') {
      for (const item of await valueOfWord(token, session, true))
        if (last.items.length < MAX_ITEMS) last.items.push(item);
    }
  }
  return operands.reduce<Item[]>(
    (left, { operator, items }) => (operator ? operate(operator, left, items) : items),
    [],
  );
}
