// Tests that known words decide. One that looks at the disk stays open, since any program may have changed it.
import type { TestExpression } from 'unbash';
import { isKnown } from '../call.ts';
import { patternOf } from '../pattern.ts';
import type { Status } from './shell.ts';
import type { Words } from './words.ts';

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

export const not = (status: Status): Status => (status === undefined ? undefined : !status);

/** The words of `test`, or those between `[` and `]`. */
export function testWords(words: string[]): Status {
  const [first = '', second = '', third = ''] = words;
  if (!words.every(isKnown)) return undefined;
  if (first === '!') return not(testWords(words.slice(1, 5)));
  if (words.length === 2 && (first === '-n' || first === '-z')) return (first === '-z') === !second;
  if (second.startsWith('-') && Number.isNaN(+first + +third)) return undefined;
  return words.length === 3 ? COMPARISONS.get(second)?.(first, third) : undefined;
}

export async function testExpression(test: TestExpression, words: Words): Promise<Status> {
  switch (test.type) {
    case 'TestUnary':
      return testWords([test.operator, await words.text(test.operand)]);
    case 'TestBinary': {
      const [left, right] = [await words.text(test.left), await words.pattern(test.right)];
      if (!/^[!=]?=$/.test(test.operator) || !isKnown(left + right)) return testWords([left, test.operator, right]);
      const matches = patternOf(right)?.test(left);
      return test.operator === '!=' ? not(matches) : matches;
    }
    case 'TestGroup':
      return testExpression(test.expression, words);
    case 'TestNot': {
      const status = await testExpression(test.operand, words);
      return test.negations.length % 2 ? not(status) : status;
    }
    case 'TestLogical': {
      const results: Status[] = [];
      for (const operand of test.operands) results.push(await testExpression(operand, words));
      const decisive = test.operator === '||';
      if (results.includes(decisive)) return decisive;
      return results.includes(undefined) ? undefined : !decisive;
    }
  }
}
