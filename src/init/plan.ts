import { codeOf, messageOf, Refused } from '../base/errors.ts';

export interface Plan {
  path: string;
  /** For a new file. Absent where the project has what this would give it. */
  content?: string;
  /** For a file that exists: all its bytes, with something added. */
  extended?: Buffer;
  /** The lines or rules that it adds, where a person should look them over. */
  adds?: string[];
  /** What remains to be done by hand. */
  todo?: string;
  /** The project lacks it, and `todo` says why it stays so. */
  skipped?: boolean;
}

export interface PlannedFile extends Plan {
  purpose: string;
}

export type Action = 'create' | 'extend' | 'keep' | 'skip';

export interface Outcome extends Pick<PlannedFile, 'path' | 'purpose' | 'adds' | 'todo'> {
  action: Action;
  /** It belongs to this clone, and is never committed. */
  local?: boolean;
}

export interface Initialised {
  root: string;
  dryRun: boolean;
  files: (Outcome & { created: boolean })[];
}

/** Turns the system's refusal to write into one that says what to do. */
export function writing(path: string, change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new Refused(`${path} cannot be written: ${messageOf(error)}. Next: fix that, then run this command again`);
  }
}
