import { errorCode, errorMessage, Refused } from '../../shared/errors.ts';

export interface FilePlan {
  path: string;
  /** For a new file. Absent where the project has what this would give it. */
  content?: string;
  /** For a file that exists: all its bytes, with something added. */
  extendedContent?: Buffer;
  /** The lines or rules that it adds, where a person should look them over. */
  adds?: string[];
  /** What remains to be done by hand. */
  todo?: string;
  /** The project lacks it, and `todo` says why it stays so. */
  skipped?: boolean;
}

export interface PlannedFile extends FilePlan {
  purpose: string;
}

export type InitAction = 'create' | 'extend' | 'keep' | 'skip';

export interface InitFileResult extends Pick<PlannedFile, 'path' | 'purpose' | 'adds' | 'todo'> {
  action: InitAction;
  /** It belongs to this clone, and is never committed. */
  local?: boolean;
}

export interface InitResult {
  root: string;
  dryRun: boolean;
  files: (InitFileResult & { created: boolean })[];
}

/** Turns the system's refusal to write into one that says what to do. */
export function withWriteErrorAdvice(path: string, change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!errorCode(error)) throw error;
    throw new Refused(`${path} cannot be written: ${errorMessage(error)}. Next: fix that, then run this command again`);
  }
}
