// Evaluates `test` and `[[ ]]`. A known word may be a guess, so words are compared only inside a loop.

import type { TestExpression } from 'unbash';
import { mapInOrder } from '../collections.ts';
import { isKnown } from '../program-call.ts';
import { patternToRegExp } from '../shell-pattern.ts';
import { noteChecked } from './empty-variables.ts';
import { testFile } from './exactness.ts';
import type { Shell, ShellStatus } from './shell.ts';
import type { WordExpander } from './word-expander.ts';

const COMPARISONS = new Map<string, (a: string, b: string) => boolean>([
  ['=', (a, b) => a === b],
  ['==', (a, b) => a === b],
  ['!=', (a, b) => a !== b],
  ['-eq', (a, b) => +a === +b],
  ['-ne', (a, b) => +a !== +b],
  ['-lt', (a, b) => +a < +b],
  ['-le', (a, b) => +a <= +b],
  ['-gt', (a, b) => +a > +b],
  ['-ge', (a, b) => +a >= +b],
]);

export const negateStatus = (status: ShellStatus): ShellStatus => (status === undefined ? undefined : !status);

function combine(results: ShellStatus[], isOr: boolean): ShellStatus {
  if (results.includes(isOr)) return isOr;
  return results.includes(undefined) ? undefined : !isOr;
}

/** Evaluates the arguments of `test`, or those between `[` and `]`. */
export function evaluateTestArgs(shell: Shell, args: string[]): ShellStatus {
  const [first = '', second = '', third = ''] = args;
  if (!args.every(isKnown)) return undefined;
  const [, left, joint, right] = /^((?:! )?-\w [^\s!(]+) (-[ao]) ((?:! )?-\w [^\s!(]+)$/.exec(args.join(' ')) ?? [];
  if (left && right && !args.some((arg) => /\s/.test(arg)))
    return combine(
      [left, right].map((side) => evaluateTestArgs(shell, side.split(' '))),
      joint === '-o',
    );
  if (first === '!') return args.length > 4 ? undefined : negateStatus(evaluateTestArgs(shell, args.slice(1)));
  if (args.length === 2 && first !== '-n' && first !== '-z') return testFile(shell, first, second);
  if (!shell.loop) return undefined;
  if (args.length === 2) return (first === '-z') === !second;
  if (second.startsWith('-') && Number.isNaN(+first + +third)) return undefined;
  return args.length === 3 ? COMPARISONS.get(second)?.(first, third) : undefined;
}

export async function evaluateTestExpression(test: TestExpression, expander: WordExpander): Promise<ShellStatus> {
  const { shell } = expander;
  switch (test.type) {
    case 'TestUnary': {
      const args = [test.operator, await expander.expandToText(test.operand)];
      noteChecked(shell, expander.origins.slice(-1), args);
      return evaluateTestArgs(shell, args);
    }
    case 'TestBinary': {
      const [left, right] = [await expander.expandToText(test.left), await expander.expandToPattern(test.right)];
      noteChecked(shell, expander.origins.slice(-2));
      if (!shell.loop || !/^[!=]?=$/.test(test.operator) || !isKnown(left + right))
        return evaluateTestArgs(shell, [left, test.operator, right]);
      const matches = patternToRegExp(right)?.test(left);
      return test.operator === '!=' ? negateStatus(matches) : matches;
    }
    case 'TestGroup':
      return evaluateTestExpression(test.expression, expander);
    case 'TestNot': {
      const status = await evaluateTestExpression(test.operand, expander);
      return test.negations.length % 2 ? negateStatus(status) : status;
    }
    case 'TestLogical': {
      const results = await mapInOrder(test.operands, (operand) => evaluateTestExpression(operand, expander));
      return combine(results, test.operator === '||');
    }
  }
}
