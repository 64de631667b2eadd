/** A failure that the user can act on. It is shown as a plain message, never with a stack. */
export abstract class UserError extends Error {
  abstract readonly exitCode: 1 | 2;
}

/** The request is valid, but a gate or a requirement blocks it. */
export class Refused extends UserError {
  readonly exitCode = 1;
}

/** The command line, a file or a payload is invalid. */
export class BadInput extends UserError {
  readonly exitCode = 2;
}

export const errorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** The result of `work`, or undefined if it throws. With a `code`, any other error is still thrown. */
export function ignoreError<T>(work: () => T, code?: string): T | undefined {
  try {
    return work();
  } catch (error) {
    if (code && errorCode(error) !== code) throw error;
    return undefined;
  }
}
