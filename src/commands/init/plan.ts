import { errorCode, errorMessage, Refused } from '../../shared/errors.ts';

export interface FilePlan {
  path: string;
  /** The content of a new file. Absent if the project already has an equivalent. */
  content?: string;
  /** The new content of an existing file: all its present bytes, with something added. */
  extendedContent?: Buffer;
  /** The lines or rules that it adds, listed for a person to review. */
  adds?: string[];
  /** What remains to be done by hand. */
  todo?: string;
  /** The project lacks this, but strut will not add it. `todo` says why. */
  skipped?: boolean;
}

export interface PlannedFile extends FilePlan {
  purpose: string;
}

export type InitAction = 'create' | 'extend' | 'keep' | 'skip';

interface InitFileResult extends Pick<PlannedFile, 'path' | 'purpose' | 'adds' | 'todo'> {
  action: InitAction;
  /** It belongs to this clone, and is never committed. */
  local?: boolean;
}

export interface InitChange extends InitFileResult {
  apply(): unknown;
}

export interface InitResult {
  root: string;
  dryRun: boolean;
  files: (InitFileResult & { created: boolean })[];
}

/** Runs `change`, and turns a system error such as EACCES into a refusal that says what to do. */
export function withWriteErrorAdvice(path: string, change: () => void): void {
  try {
    change();
  } catch (error) {
    if (!errorCode(error)) throw error;
    throw new Refused(`${path} cannot be written: ${errorMessage(error)}. Next: fix that, then run this command again`);
  }
}
