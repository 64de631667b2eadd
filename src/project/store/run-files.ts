import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { BadInput } from '../../shared/errors.ts';
import { readText, statOf } from '../../shared/files.ts';
import { shortHash } from '../../shared/hash.ts';
import { tryParseJson } from '../../shared/json.ts';
import { ensureStrutDir, formatStateFile, projectStateFolder, STATE_FORMAT } from './state-folders.ts';

const WAIT_MS = { command: 10_000, hook: 500 };

/** A project has at most one run under way, and remembers the last one that finished. */
export const RUN_SLOTS = ['active', 'finished'] as const;
type Slot = (typeof RUN_SLOTS)[number];

/** Workflow runs, one JSON document for each project root. They are plain files so that gates need no SQLite. */
export class RunFiles {
  /** A hook waits for a lock only briefly, as the agent waits for the hook. */
  callerKind: keyof typeof WAIT_MS = 'command';
  readonly #dir: string;

  constructor(private readonly strutDir: string) {
    this.#dir = join(strutDir, 'runs');
  }

  /** Whether a run is under way. */
  hasActive(root: string): boolean {
    return statOf(this.path(root)) !== undefined;
  }

  read<Run>(root: string, slot: Slot = 'active'): Run | undefined {
    const path = this.path(root, slot);
    const text = readText(path);
    if (text === undefined) return undefined;
    const stored = tryParseJson(text);
    if (stored?.format === STATE_FORMAT && stored.run) return stored.run as Run;
    const cause = Number(stored?.format) > STATE_FORMAT ? 'was saved by a newer strut' : 'is damaged';
    throw new BadInput(`The workflow run in ${path} ${cause}. A person can discard it with \`strut-workflow reset\`.`);
  }

  /** Runs `work` while no other process changes this project's run. Readers need no lock. Throws `LockHeld`. */
  async withLock<T>(root: string, work: () => Promise<T>): Promise<T> {
    ensureStrutDir(this.strutDir);
    mkdirSync(this.#dir, { recursive: true });
    const { currentCommandName, withAsyncLock } = await import('./async-lock.ts');
    const holderLabel = this.callerKind === 'hook' ? "strut's hook" : currentCommandName();
    return withAsyncLock(this.path(root), { subject: root, holderLabel, waitMs: WAIT_MS[this.callerKind] }, work);
  }

  async write(root: string, run: object, slot: Slot = 'active'): Promise<void> {
    const { default: writeAtomically } = await import('write-file-atomic');
    await writeAtomically(this.path(root, slot), formatStateFile({ root, run }, 2));
  }

  /** The folder for the snapshot taken when the run's current step began. */
  stepFolder(root: string): string {
    return projectStateFolder(this.strutDir, 'steps', root);
  }

  markFinished(root: string): void {
    rmSync(this.stepFolder(root), { force: true, recursive: true });
    renameSync(this.path(root), this.path(root, 'finished'));
  }

  remove(root: string): void {
    rmSync(this.stepFolder(root), { force: true, recursive: true });
    for (const slot of RUN_SLOTS) rmSync(this.path(root, slot), { force: true });
  }

  path(root: string, slot: Slot = 'active'): string {
    return join(this.#dir, `${shortHash(root)}.${slot}.json`);
  }
}
