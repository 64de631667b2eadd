// Evaluates `test` and `[[ ]]` on known words. A file test stays unknown, as an opaque program may change the disk.

import type { TestExpression } from 'unbash';
import { mapInOrder } from '../collections.ts';
import { isKnown } from '../program-call.ts';
import { patternToRegExp } from '../shell-pattern.ts';
import type { ShellStatus } from './shell.ts';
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

/** Evaluates the arguments of `test`, or those between `[` and `]`. */
export function evaluateTestArgs(args: string[]): ShellStatus {
  const [first = '', second = '', third = ''] = args;
  if (!args.every(isKnown)) return undefined;
  if (first === '!') return negateStatus(evaluateTestArgs(args.slice(1, 5)));
  if (args.length === 2 && (first === '-n' || first === '-z')) return (first === '-z') === !second;
  if (second.startsWith('-') && Number.isNaN(+first + +third)) return undefined;
  return args.length === 3 ? COMPARISONS.get(second)?.(first, third) : undefined;
}

export async function evaluateTestExpression(test: TestExpression, expander: WordExpander): Promise<ShellStatus> {
  switch (test.type) {
    case 'TestUnary':
      return evaluateTestArgs([test.operator, await expander.expandToText(test.operand)]);
    case 'TestBinary': {
      const [left, right] = [await expander.expandToText(test.left), await expander.expandToPattern(test.right)];
      if (!/^[!=]?=$/.test(test.operator) || !isKnown(left + right))
        return evaluateTestArgs([left, test.operator, right]);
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
      const decisive = test.operator === '||';
      if (results.includes(decisive)) return decisive;
      return results.includes(undefined) ? undefined : !decisive;
    }
  }
}
