import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BadInput } from '../base/errors.ts';
import { readText, statOf } from '../base/files.ts';
import { shortHash } from '../base/hash.ts';
import { parseJson } from '../base/json.ts';
import { ensureStrutDir, keyedFolder } from './folder.ts';

const FORMAT = 1;
const WAIT_MS = { command: 10_000, hook: 500 };

/** A project has at most one run under way, and remembers the last one that finished. */
export const SLOTS = ['active', 'finished'] as const;
type Slot = (typeof SLOTS)[number];

/** Workflow runs, one JSON document for each project root. They are plain files so that gates need no SQLite. */
export class RunFiles {
  /** A hook waits for a lock only briefly, as the agent waits for the hook. */
  caller: keyof typeof WAIT_MS = 'command';
  readonly #dir: string;

  constructor(private readonly strutDir: string) {
    this.#dir = join(strutDir, 'runs');
  }

  /** Whether a run is under way. */
  has(root: string): boolean {
    return statOf(this.path(root)) !== undefined;
  }

  read<Run>(root: string, slot: Slot = 'active'): Run | undefined {
    const path = this.path(root, slot);
    const text = readText(path);
    if (text === undefined) return undefined;
    const stored = parseJson(text);
    if (stored?.format === FORMAT && stored.run) return stored.run as Run;
    const cause = Number(stored?.format) > FORMAT ? 'was saved by a newer strut' : 'is damaged';
    throw new BadInput(`The workflow run in ${path} ${cause}. A person can discard it with \`strut-workflow reset\`.`);
  }

  /** Runs `work` while no other process changes this project's run. Readers need no lock. Throws `LockHeld`. */
  async locked<T>(root: string, work: () => Promise<T>): Promise<T> {
    ensureStrutDir(this.strutDir);
    mkdirSync(this.#dir, { recursive: true });
    const { ownCommand, withWorkLock } = await import('./work-lock.ts');
    const doing = this.caller === 'hook' ? "strut's hook" : ownCommand();
    return withWorkLock(this.path(root), { subject: root, doing, waitMs: WAIT_MS[this.caller] }, work);
  }

  async write(root: string, run: object, slot: Slot = 'active'): Promise<void> {
    const { default: writeAtomically } = await import('write-file-atomic');
    await writeAtomically(this.path(root, slot), `${JSON.stringify({ format: FORMAT, root, run }, null, 2)}\n`);
  }

  /** Where the run keeps what its current step started with. */
  stepFolder(root: string): string {
    return keyedFolder(this.strutDir, 'steps', root);
  }

  retire(root: string): void {
    rmSync(this.stepFolder(root), { force: true, recursive: true });
    renameSync(this.path(root), this.path(root, 'finished'));
  }

  remove(root: string): void {
    rmSync(this.stepFolder(root), { force: true, recursive: true });
    for (const slot of SLOTS) rmSync(this.path(root, slot), { force: true });
  }

  path(root: string, slot: Slot = 'active'): string {
    return join(this.#dir, `${shortHash(root)}.${slot}.json`);
  }
}
