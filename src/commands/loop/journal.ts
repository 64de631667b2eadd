// A loop's folder in .pipeline/runs/: its settings in loop.json, its events in events.jsonl, and its report.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import { BadInput } from '../../shared/errors.ts';
import { listDir, readText } from '../../shared/files.ts';
import { PIPELINE_DIR } from '../../workflow/outputs.ts';
import { Journal } from '../driver/journal.ts';

const FORMAT = 1;

export interface LoopMetadata {
  id: string;
  /** The folder of the source documents. It and `spec` are relative to the repository root. */
  source: string;
  spec: string;
  branch: string;
  worktree: string;
  base: string;
  policyHash: string;
  versions: Record<string, string>;
}

const runsFolder = (root: string) => join(root, PIPELINE_DIR, 'runs');

export class LoopJournal extends Journal {
  readonly dir: string;

  /** `root` is the checkout that the loop was started from. */
  constructor(
    readonly root: string,
    readonly metadata: LoopMetadata,
  ) {
    super(join(runsFolder(root), metadata.id, 'events.jsonl'));
    this.dir = join(runsFolder(root), metadata.id);
  }

  /** Every loop that was started from `root`, oldest first. */
  static all(root: string): LoopJournal[] {
    return listDir(runsFolder(root))
      .map(({ name }) => join(runsFolder(root), name, 'loop.json'))
      .sort()
      .flatMap((file) => {
        const { format, ...metadata } = JSON.parse(readText(file) ?? '{}');
        if (format > FORMAT) throw new BadInput(`${file} was saved by a newer strut. Upgrade strut.`);
        return format ? [new LoopJournal(root, metadata)] : [];
      });
  }

  async save(): Promise<void> {
    mkdirSync(this.dir, { recursive: true });
    const text = JSON.stringify({ format: FORMAT, ...this.metadata }, null, 2);
    await writeAtomically(join(this.dir, 'loop.json'), `${text}\n`);
  }

  get reportPath(): string {
    return join(this.dir, 'report.md');
  }
}
