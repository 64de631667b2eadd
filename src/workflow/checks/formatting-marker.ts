import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { statOf } from '../../shared/files.ts';

/** In strut's folder. It holds an empty file for each session that formats, which a hook entry tests for. */
export const FORMATTING_FOLDER = 'formatting';

/** Whether the client should call strut after this session's edits. */
export class FormattingMarker {
  readonly #path: string;

  constructor({ store }: Project, session = '') {
    this.#path = join(store.dir, FORMATTING_FOLDER, session.replace(/[^\w-]/g, '_') || '_');
  }

  /** `strut trust` makes the folder, and registers the hook entry that looks in it. */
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
