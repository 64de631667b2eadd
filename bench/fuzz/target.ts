import { isDeepStrictEqual } from 'node:util';
import { BadInput } from '../../src/shared/errors.ts';
import type { Random } from './random.ts';

export interface Target {
  make(random: Random): string;
  /** Throws on a failure. Resolves to whether the input was valid: a fuzzer with only invalid inputs covers little. */
  check(input: string, random: Random): Promise<boolean>;
}

/** A parser's result, or the `BadInput` with which it refuses. Any other error is a failure. */
export async function resultOrRefusal<T>(read: () => T | Promise<T>): Promise<T | BadInput> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof BadInput) return error;
    throw error;
  }
}

export function assertThat(holds: unknown, failure: string, detail?: unknown): asserts holds {
  if (!holds) throw new Error(`${failure}\n${JSON.stringify(detail) ?? ''}`);
}

export function assertSame(actual: unknown, expected: unknown, failure: string): void {
  assertThat(isDeepStrictEqual(actual, expected), failure, { actual, expected });
}

/** The same text as other editors would save it: with CRLF line ends, or a byte-order mark. */
export const encodingVariants = (text: string): Record<string, string> => ({
  CRLF: text.replace(/\r\n?|\n/g, '\r\n'),
  BOM: text.replace(/^\ufeff?/, '\ufeff'),
});
