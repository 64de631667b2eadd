// One loop's folder under .pipeline/runs/: what it is, what happened, and the report.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import { BadInput } from '../../shared/errors.ts';
import { listDir, readText } from '../../shared/files.ts';
import { tryParseJson } from '../../shared/json.ts';
import { maskJson } from '../../shared/secrets/mask-json.ts';
import { splitLines } from '../../shared/text.ts';
import type { ReviewOutput } from '../../workflow/contracts/output-types.ts';
import { PIPELINE_DIR } from '../../workflow/outputs.ts';

const FORMAT = 1;

export interface LoopMetadata {
  id: string;
  /** The source documents' folder, and the spec's, from the repository root. */
  source: string;
  spec: string;
  branch: string;
  worktree: string;
  base: string;
  policyHash: string;
  versions: Record<string, string>;
}

/** `waiting` is a person's gate, `halted` needs a person's word, and `stopped` can simply be resumed. */
export type LoopResult = { state: 'finished' | 'waiting' | 'halted' | 'stopped'; why: string };

/** `opening` names one time that a step was open, so that a resumed loop knows what it has paid for. */
export type LoopEvent =
  | { type: 'start' | 'resume'; pid: number; started?: string }
  | {
      type: 'agent';
      stage: string;
      opening: string;
      agent: string;
      models: string[];
      usd: number;
      ms: number;
      failure?: string;
    }
  | { type: 'refused'; stage: string; opening: string; why: string; redo: string[] }
  | { type: 'stage'; stage: string; task?: string; outcome: string; result?: string; why?: string }
  | { type: 'findings'; stage: string; agent?: string; verdict: string; findings: ReviewOutput['findings'] }
  | ({ type: 'end' } & LoopResult);

const runsFolder = (root: string) => join(root, PIPELINE_DIR, 'runs');

export class LoopJournal {
  readonly dir: string;

  /** `root` is the checkout that the loop was started from. */
  constructor(
    readonly root: string,
    readonly metadata: LoopMetadata,
  ) {
    this.dir = join(runsFolder(root), metadata.id);
  }

  /** Oldest first. */
  static all(root: string): LoopJournal[] {
    return listDir(runsFolder(root))
      .map(({ name }) => join(runsFolder(root), name, 'loop.json'))
      .sort()
      .flatMap((file) => {
        const { format, ...record } = JSON.parse(readText(file) ?? '{}');
        if (format > FORMAT) throw new BadInput(`${file} was saved by a newer strut. Upgrade strut.`);
        return format ? [new LoopJournal(root, record)] : [];
      });
  }

  async save(): Promise<void> {
    mkdirSync(this.dir, { recursive: true });
    await writeAtomically(
      join(this.dir, 'loop.json'),
      `${JSON.stringify({ format: FORMAT, ...this.metadata }, null, 2)}\n`,
    );
  }

  async add(event: LoopEvent): Promise<void> {
    const file = join(this.dir, 'events.jsonl');
    const torn = /[^\n]$/.test(readText(file) ?? '') ? '\n' : '';
    appendFileSync(file, `${torn}${JSON.stringify(await maskJson({ time: new Date().toISOString(), ...event }))}\n`);
  }

  events<Type extends LoopEvent['type']>(...types: Type[]): (LoopEvent & { type: Type; time: string })[] {
    return splitLines(readText(join(this.dir, 'events.jsonl')) ?? '').flatMap((line) => {
      const event = tryParseJson(line); // a kill may have cut it short
      return types.includes(event?.type) ? [event] : [];
    });
  }

  get costUsd(): number {
    return this.events('agent').reduce((sum, { usd }) => sum + usd, 0);
  }

  get reportPath(): string {
    return join(this.dir, 'report.md');
  }
}
