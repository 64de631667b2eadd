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
