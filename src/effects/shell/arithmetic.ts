import type { ArithmeticExpression } from 'unbash';
import { UNKNOWN } from '../program-call.ts';
import type { WordExpander } from './word-expander.ts';

const OPERATORS: Record<string, (a: number, b: number) => number | boolean> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => Math.trunc(a / b),
  '%': (a, b) => a % b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
};

export const numberText = (value: number): string => (Number.isSafeInteger(value) ? String(value) : UNKNOWN);

const operate = (operator: string, a: number, b: number) =>
  Number.isNaN(a + b) ? Number.NaN : Number(OPERATORS[operator]?.(a, b));

/** The value of an expression, or NaN where it cannot be known. Substitutions inside it are run. */
export async function evaluateArithmetic(
  node: ArithmeticExpression | undefined,
  expander: WordExpander,
): Promise<number> {
  const { shell } = expander;
  const assign = (target: ArithmeticExpression, value: number) => {
    shell.line.isExact = false; // both sides of a `?:` or `&&` are evaluated here
    if (target.type === 'ArithmeticWord') shell.set(target.value, numberText(value));
    return value;
  };
  await undefined; // a fresh stack for each level, since a long sum is a deep tree
  switch (node?.type) {
    case undefined:
      return Number.NaN;
    case 'ArithmeticGroup':
      return evaluateArithmetic(node.expression, expander);
    case 'ArithmeticCommandExpansion':
      return Number(await expander.substituteCommand(node.script));
    case 'ArithmeticWord': {
      const text = node.parts ? await expander.joinParts(node.parts) : node.value;
      return Number(/^\$?[a-z_]\w*$/i.test(text) ? shell.text(text.replace('$', '')) : text);
    }
    case 'ArithmeticTernary': {
      const test = await evaluateArithmetic(node.test, expander);
      const yes = await evaluateArithmetic(node.consequent, expander);
      const no = await evaluateArithmetic(node.alternate, expander);
      return Number.isNaN(test) ? test : test ? yes : no;
    }
    case 'ArithmeticUnary': {
      const value = await evaluateArithmetic(node.operand, expander);
      if (node.operator.length === 1) return operate(node.operator, 0, value);
      const changed = assign(node.operand, operate(node.operator.slice(1), value, 1));
      return node.prefix ? changed : value;
    }
    case 'ArithmeticBinary': {
      const { operator } = node;
      const left = await evaluateArithmetic(node.left, expander);
      const right = await evaluateArithmetic(node.right, expander);
      if (operator in OPERATORS || !operator.endsWith('=')) return operate(operator, left, right);
      return assign(node.left, operator === '=' ? right : operate(operator.slice(0, -1), left, right));
    }
  }
}
