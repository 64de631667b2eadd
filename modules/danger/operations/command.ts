import type { Env } from '../../../src/shared/caller.ts';

/** One program that a call would start, on this machine or another. */
export interface Command {
  /** In lower case, without folders or a version. */
  name: string;
  args: string[];
  env: Env;
  /** Its standard input, with `UNKNOWN` for what cannot be known. */
  input(): Promise<string>;
  /** The words of the program before it on the line. */
  previous?: string[];
  /** The folder that it runs in. Absent on another machine or in a container, whose files are not the local ones. */
  cwd?: string;
}
