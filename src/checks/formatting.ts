import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { statOf } from '../base/files.ts';
import type { Project } from '../project/project.ts';
import { ensureStrutDir } from '../store/folder.ts';

/** In strut's folder. It holds an empty file for each session that formats, which a hook entry tests for. */
export const FORMATTING_FOLDER = 'formatting';

/** Whether the client should call strut after this session's edits. */
export class FormattingMarker {
  readonly #dir: string;
  readonly #path: string;

  constructor({ workspace }: Project, session = '') {
    this.#dir = workspace.store.dir;
    this.#path = join(this.#dir, FORMATTING_FOLDER, session.replace(/[^\w-]/g, '_') || '_');
  }

  /** False if it was there already. */
  leave(): boolean {
    if (statOf(this.#path)) return false;
    ensureStrutDir(this.#dir);
    mkdirSync(dirname(this.#path), { recursive: true });
    writeFileSync(this.#path, '');
    return true;
  }

  remove(): void {
    rmSync(this.#path, { force: true });
  }
}
