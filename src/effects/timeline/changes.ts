import type { FileClass } from '../../project/policy/policy.ts';
import type { Checkout } from '../../project/repo/checkout.ts';

export interface FileChange {
  /** From the project root, with forward slashes. A move is two changes: `move-out` and `move-in`. */
  path: string;
  action: 'write' | 'delete' | 'move-out' | 'move-in';
  /** Absent for a git-ignored file. A change to only the tests inside a source file is `test`. */
  class?: FileClass;
  /** The change affects tests: a test file, or the tests inside a source file. */
  touchesTests: boolean;
  /** The text now; empty for a new file. */
  before(): Promise<string>;
  /** The text afterwards, where that can be known. */
  after(): Promise<string | undefined>;
  /** A formatter makes the change. */
  reformats?: boolean;
  /** The file has a merge conflict. Only `secret-scan` checks a change that resolves one. */
  resolvesConflict: boolean;
}

export interface ChangeSet {
  /** The files are being changed on disk, or being committed. */
  via: 'edit' | 'commit';
  /** The checkout once these changes are made. Absent in a plain folder. */
  checkout?: Checkout;
  files: FileChange[];
}
