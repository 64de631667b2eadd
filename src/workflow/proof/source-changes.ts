/** A source file that differs between the base and the branch. A side is undefined where the file does not exist. */
export interface SourceFileChange {
  path: string;
  before?: string;
  after?: string;
}

export interface ChangedFunction {
  file: string;
  /** With its class or receiver, as in `Cart.total`. */
  name: string;
  line: number;
  isNew: boolean;
  /** The whole text of the branch's file, with this function made to return at once. */
  emptied(): string;
}

export interface SourceChanges {
  /** `none` if every syntax tree is as it was, and `deletion` if code was only removed. */
  kind: 'none' | 'deletion' | 'behaviour';
  functions: ChangedFunction[];
  /** Sentences on the changes that no emptied function can test, such as those outside any function. */
  notTried: string[];
  /** Names that only the branch declares, and names that only the base declares, in these files. */
  addedNames: ReadonlySet<string>;
  removedNames: ReadonlySet<string>;
  /** Every name that either side declares in these files. */
  declaredNames: ReadonlySet<string>;
}

export async function analyseSourceChanges(_files: readonly SourceFileChange[]): Promise<SourceChanges> {
  const none = new Set<string>();
  return { kind: 'none', functions: [], notTried: [], addedNames: none, removedNames: none, declaredNames: none };
}
