// Tests that known words decide. One that looks at the disk stays open, since any program may have changed it.
import type { TestExpression } from 'unbash';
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

/** The words of `test`, or those between `[` and `]`. */
export function evaluateTestArgs(words: string[]): ShellStatus {
  const [first = '', second = '', third = ''] = words;
  if (!words.every(isKnown)) return undefined;
  if (first === '!') return negateStatus(evaluateTestArgs(words.slice(1, 5)));
  if (words.length === 2 && (first === '-n' || first === '-z')) return (first === '-z') === !second;
  if (second.startsWith('-') && Number.isNaN(+first + +third)) return undefined;
  return words.length === 3 ? COMPARISONS.get(second)?.(first, third) : undefined;
}

export async function evaluateTestExpression(test: TestExpression, words: WordExpander): Promise<ShellStatus> {
  switch (test.type) {
    case 'TestUnary':
      return evaluateTestArgs([test.operator, await words.expandToText(test.operand)]);
    case 'TestBinary': {
      const [left, right] = [await words.expandToText(test.left), await words.expandToPattern(test.right)];
      if (!/^[!=]?=$/.test(test.operator) || !isKnown(left + right))
        return evaluateTestArgs([left, test.operator, right]);
      const matches = patternToRegExp(right)?.test(left);
      return test.operator === '!=' ? negateStatus(matches) : matches;
    }
    case 'TestGroup':
      return evaluateTestExpression(test.expression, words);
    case 'TestNot': {
      const status = await evaluateTestExpression(test.operand, words);
      return test.negations.length % 2 ? negateStatus(status) : status;
    }
    case 'TestLogical': {
      const results: ShellStatus[] = [];
      for (const operand of test.operands) results.push(await evaluateTestExpression(operand, words));
      const decisive = test.operator === '||';
      if (results.includes(decisive)) return decisive;
      return results.includes(undefined) ? undefined : !decisive;
    }
  }
}
