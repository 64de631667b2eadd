import type { Bound, Signature } from './parameters.ts';
import type { Item, Session } from './session.ts';

/** One use of a cmdlet. */
export interface Use {
  session: Session;
  given: Bound;
  /** What is piped in. */
  input?: Item[];
}

export interface Cmdlet extends Signature {
  aliases?: string;
  /** Aliases on Windows that name a native program elsewhere. */
  natives?: string;
  /** It shows nothing of what is piped to it. */
  swallows?: boolean;
  /** Gives the items that it sends on, if any. */
  run(use: Use): unknown;
}

export const LITERAL = 'LiteralPath|PSPath|LP';
export const PATHS = `${LITERAL} Filter Include Exclude Credential`;
