// Who wrote each output, kept in strut's own folder. One file for each, so that agents side by side never race.
import { mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readText } from '../../base/files.ts';
import { sha256 } from '../../base/hash.ts';
import { parseJson } from '../../base/json.ts';
import { linesOf } from '../../base/text.ts';
import type { Project } from '../../project/project.ts';
import { withoutSecrets } from '../../secrets/mask.ts';
import { ensureStrutDir, keyedFolder } from '../../store/folder.ts';
import { type RunState, stepOpenedAt } from '../machine/machine.ts';
import { approvalPatterns, digestsOf } from '../requirements/approved-files.ts';
import type { Observer } from '../requirements/observer.ts';
import { SPEC_FOLDER } from '../requirements/patterns.ts';

const FORMAT = 1;

/** The hashes of what a verdict is about. */
export type Subject = Record<'code' | 'spec', string>;

export interface Written {
  at: number;
  /** Absent for the main session and the engine. */
  agent?: string;
  /** Later steps read this copy, which no script can reach. */
  text: string;
  subject?: Subject;
}

/** A tool may write other line endings than it was given. */
const plain = (text: string): string => linesOf(text.replace(/^\uFEFF/, '')).join('\n');

export const isRecordOf = async (text: string, written: Written): Promise<boolean> =>
  plain(written.text) === plain(text) || plain(written.text) === plain(await withoutSecrets(text));

export async function subjectOf(observer: Observer): Promise<Subject> {
  const spec = digestsOf(observer, await approvalPatterns(observer, ['spec', `${SPEC_FOLDER}/`]));
  return { code: await observer.checks().codeHash(), spec: sha256(JSON.stringify(spec)) };
}

/** This project's place, of one kind, in strut's folder. */
export const keptFolder = ({ workspace, root }: Project, kind: 'outputs' | 'earlier-runs' | 'specs'): string =>
  keyedFolder(workspace.store.dir, kind, root);

export class Records {
  readonly #dir: string;

  constructor(private readonly project: Project) {
    this.#dir = keptFolder(project, 'outputs');
  }

  /** A damaged record counts as none. */
  read(file: string): Written | undefined {
    const stored = parseJson(readText(this.#path(file)));
    return stored?.format === FORMAT ? stored.written : undefined;
  }

  /** The record, if it was made since the current step opened. */
  fresh(file: string, state: RunState): Written | undefined {
    const written = this.read(file);
    return written && written.at >= stepOpenedAt(state) ? written : undefined;
  }

  async write(file: string, written: Written): Promise<void> {
    const { default: writeAtomically } = await import('write-file-atomic');
    ensureStrutDir(this.project.workspace.store.dir);
    mkdirSync(this.#dir, { recursive: true });
    const safe = { ...written, text: await withoutSecrets(written.text) };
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
