// Records who wrote each step output, in strut's own folder. Each has its own file, so parallel agents never race.
import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { ensureStrutDir, projectStateFolder } from '../../project/store/state-folders.ts';
import { readText } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { tryParseJson } from '../../shared/json.ts';
import { maskDetectedSecrets } from '../../shared/secrets/mask.ts';
import { splitLines } from '../../shared/text.ts';
import { stepOpenedAt, type WorkflowState } from '../machine/state.ts';
import { approvalPatterns, hashMatchingFiles } from '../requirements/approved-files.ts';
import { SPEC_PLACEHOLDER } from '../requirements/patterns.ts';
import type { ProjectInspector } from '../requirements/project-inspector.ts';

const FORMAT = 1;

/** The hashes of what a verdict is about. */
export type ReviewedHashes = Record<'code' | 'spec', string>;

export interface StepOutputRecord {
  at: number;
  /** Absent for the main session and the engine. */
  agent?: string;
  /** Later steps read this copy, so changing the file in .pipeline/ afterwards has no effect. */
  text: string;
  subject?: ReviewedHashes;
}

/** Drops a byte-order mark and unifies line endings, as a tool may write others than it was given. */
const normalize = (text: string): string => splitLines(text.replace(/^\uFEFF/, '')).join('\n');

export const matchesOutputRecord = async (text: string, written: StepOutputRecord): Promise<boolean> =>
  normalize(written.text) === normalize(text) || normalize(written.text) === normalize(await maskDetectedSecrets(text));

export async function hashCodeAndSpec(inspector: ProjectInspector): Promise<ReviewedHashes> {
  const spec = hashMatchingFiles(inspector, await approvalPatterns(inspector, ['spec', `${SPEC_PLACEHOLDER}/`]));
  return { code: await inspector.checks().codeHash(), spec: sha256(JSON.stringify(spec)) };
}

/** This project's subfolder for one kind of state, in strut's own folder. */
export const projectStateDir = ({ store, root }: Project, kind: 'outputs' | 'earlier-runs' | 'specs'): string =>
  projectStateFolder(store.dir, kind, root);

export class StepOutputStore {
  readonly #dir: string;

  constructor(private readonly project: Project) {
    this.#dir = projectStateDir(project, 'outputs');
  }

  /** A damaged record counts as none. */
  read(file: string): StepOutputRecord | undefined {
    const stored = tryParseJson(readText(this.#path(file)));
    return stored?.format === FORMAT ? stored.written : undefined;
  }

  /** The record, if it was made since the current step opened. */
  readIfCurrent(file: string, state: WorkflowState): StepOutputRecord | undefined {
    const written = this.read(file);
    return written && written.at >= stepOpenedAt(state) ? written : undefined;
  }

  async write(file: string, written: StepOutputRecord): Promise<void> {
    const { default: writeAtomically } = await import('write-file-atomic');
    ensureStrutDir(this.project.store.dir);
    mkdirSync(this.#dir, { recursive: true });
    const safe = { ...written, text: await maskDetectedSecrets(written.text) };
    await writeAtomically(this.#path(file), JSON.stringify({ format: FORMAT, written: safe }), { mode: 0o600 });
  }

  remove(file: string): void {
    rmSync(this.#path(file), { force: true });
  }

  clear(): void {
    rmSync(this.#dir, { force: true, recursive: true });
  }

  #path(file: string): string {
    return join(this.#dir, basename(file));
  }
}
