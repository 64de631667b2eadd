import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../shared/files.ts';

/** In strut's folder. It has an empty file for each session with formatting on, which a hook command tests for. */
export const FORMATTING_FOLDER = 'formatting';

/** A file whose existence tells the client's hook to call strut after each edit in this session, to format the file. */
export class FormattingMarker {
  readonly #path: string;

  constructor({ store }: Project, session = '') {
    this.#path = join(store.dir, FORMATTING_FOLDER, session.replace(/[^\w-]/g, '_') || '_');
  }

  /** Whether that hook is installed. `strut trust` installs it, and creates the folder at the same time. */
  get isRegistered(): boolean {
    return statOf(dirname(this.#path)) !== undefined;
  }

  create(): void {
    if (!statOf(this.#path)) writeFileSync(this.#path, '');
  }

  remove(): void {
    rmSync(this.#path, { force: true });
  }
}
