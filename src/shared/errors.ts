/** A failure that the user can act on. It is shown as a plain message, never with a stack. */
export abstract class UserError extends Error {
  abstract readonly exitCode: 1 | 2;
}

/** The request made sense, but a gate or a requirement stands in its way. */
export class Refused extends UserError {
  readonly exitCode = 1;
}

/** The command line, a file or a payload is not what strut can read. */
export class BadInput extends UserError {
  readonly exitCode = 2;
}

export const errorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;
