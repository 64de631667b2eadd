// One loop's folder under .pipeline/runs/: what it is, what happened, and the report.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import { BadInput } from '../base/errors.ts';
import { listDir, readText } from '../base/files.ts';
import { parseJson } from '../base/json.ts';
import { linesOf } from '../base/text.ts';
import { maskAll } from '../secrets/mask-all.ts';
import type { Review } from '../workflow/contracts/content.ts';
import { PIPELINE } from '../workflow/outputs.ts';

const FORMAT = 1;

export interface LoopRecord {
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
export type Ending = { state: 'finished' | 'waiting' | 'halted' | 'stopped'; why: string };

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
  | { type: 'findings'; stage: string; agent?: string; verdict: string; findings: Review['findings'] }
  | ({ type: 'end' } & Ending);

const runsFolder = (root: string) => join(root, PIPELINE, 'runs');

export class Journal {
  readonly dir: string;

  /** `root` is the checkout that the loop was started from. */
  constructor(
    readonly root: string,
    readonly record: LoopRecord,
  ) {
    this.dir = join(runsFolder(root), record.id);
  }

  /** Oldest first. */
  static all(root: string): Journal[] {
    return listDir(runsFolder(root))
      .map(({ name }) => join(runsFolder(root), name, 'loop.json'))
      .sort()
      .flatMap((file) => {
        const { format, ...record } = JSON.parse(readText(file) ?? '{}');
        if (format > FORMAT) throw new BadInput(`${file} was saved by a newer strut. Upgrade strut.`);
        return format ? [new Journal(root, record)] : [];
      });
  }

  async save(): Promise<void> {
    mkdirSync(this.dir, { recursive: true });
    await writeAtomically(
      join(this.dir, 'loop.json'),
      `${JSON.stringify({ format: FORMAT, ...this.record }, null, 2)}\n`,
    );
  }

  async add(event: LoopEvent): Promise<void> {
    const file = join(this.dir, 'events.jsonl');
    const torn = /[^\n]$/.test(readText(file) ?? '') ? '\n' : '';
    appendFileSync(file, `${torn}${JSON.stringify(await maskAll({ time: new Date().toISOString(), ...event }))}\n`);
  }

  events<Type extends LoopEvent['type']>(...types: Type[]): (LoopEvent & { type: Type; time: string })[] {
    return linesOf(readText(join(this.dir, 'events.jsonl')) ?? '').flatMap((line) => {
      const event = parseJson(line); // a kill may have cut it short
      return types.includes(event?.type) ? [event] : [];
    });
  }

  get usd(): number {
    return this.events('agent').reduce((sum, { usd }) => sum + usd, 0);
  }

  get reportPath(): string {
    return join(this.dir, 'report.md');
  }
}
