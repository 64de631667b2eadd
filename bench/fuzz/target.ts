import { isDeepStrictEqual } from 'node:util';
import { BadInput } from '../../src/shared/errors.ts';
import type { Dice } from './dice.ts';

export interface Target {
  make(dice: Dice): string;
  /** Throws on a find. Resolves to whether the reader took the input, as a fuzzer that is always refused sees little. */
  check(input: string, dice: Dice): Promise<boolean>;
}

/** What a reader gives, or its refusal. Any other error is a find. */
export async function attempt<T>(read: () => T | Promise<T>): Promise<T | BadInput> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof BadInput) return error;
    throw error;
  }
}

export function demand(holds: unknown, otherwise: string, detail?: unknown): asserts holds {
  if (!holds) throw new Error(`${otherwise}\n${JSON.stringify(detail) ?? ''}`);
}

export function demandSame(actual: unknown, expected: unknown, otherwise: string): void {
  demand(isDeepStrictEqual(actual, expected), otherwise, { actual, expected });
}

/** The same text as other editors save it. */
export const savedElsewhere = (text: string): Record<string, string> => ({
  CRLF: text.replace(/\r\n?|\n/g, '\r\n'),
  BOM: text.replace(/^\ufeff?/, '\ufeff'),
});
