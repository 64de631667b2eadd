import { mkdirSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ignoreError } from '../../shared/errors.ts';
import { listDir, readText, statOf } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { tryParseJson } from '../../shared/json.ts';
import { DAY_MS } from '../../shared/time.ts';
import { ensureStrutDir, formatStateFile, STATE_FORMAT } from './state-folders.ts';

const ABANDONED_MS = 7 * DAY_MS;

const fileName = (id: string): string => (/^[\w-]{1,100}$/.test(id) ? id : sha256(id));

/** Small files that one hook call leaves for a later one: `KIND/SESSION/NAME` in strut's folder. */
export class SessionNotes<Note> {
  readonly #dir: string;

  constructor(
    private readonly strutDir: string,
    private readonly kind: 'watching' | 'turns' | 'memory',
    session: string,
  ) {
    this.#dir = join(strutDir, kind, fileName(session));
  }

  has(name: string): boolean {
    return statOf(join(this.#dir, fileName(name))) !== undefined;
  }

  /** Does nothing if a note of that name exists. */
  add(name: string, note: Note): void {
    if (this.has(name)) return;
    ensureStrutDir(this.strutDir);
    mkdirSync(this.#dir, { recursive: true });
    writeFileSync(join(this.#dir, fileName(name)), formatStateFile({ note }));
  }

  /** A note that was cut short counts as none. */
  read(name: string): Note | undefined {
    const stored = tryParseJson(readText(join(this.#dir, fileName(name))));
    return stored?.format === STATE_FORMAT ? stored.note : undefined;
  }

  /** Each note, with its file's modification time. */
  all(): { note: Note; at: number }[] {
    return listDir(this.#dir).flatMap(({ name }) => {
      const note = this.read(name);
      return note ? { note, at: statOf(join(this.#dir, name))?.mtimeMs ?? 0 } : [];
    });
  }

  remove(name: string): void {
    rmSync(join(this.#dir, fileName(name)), { force: true });
    ignoreError(() => rmdirSync(this.#dir)); // fails if it holds other notes, or never existed
  }

  /** Removes this session's notes, and those of any session that has been inactive for a week. */
  clear(): void {
    const parent = join(this.strutDir, this.kind);
    const folders = listDir(parent).map(({ name }) => join(parent, name));
    const isFinished = (dir: string) => dir === this.#dir || Date.now() - (statOf(dir)?.mtimeMs ?? 0) > ABANDONED_MS;
    for (const dir of folders.filter(isFinished)) rmSync(dir, { force: true, recursive: true });
  }
}
