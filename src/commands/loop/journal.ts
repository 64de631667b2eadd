// A loop's folder in .pipeline/runs/: its settings in loop.json, its events in events.jsonl, and its report.

import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import type { AgentResult } from '../../hook/claude-code/headless.ts';
import { BadInput } from '../../shared/errors.ts';
import { listDir, readText } from '../../shared/files.ts';
import { tryParseJson } from '../../shared/json.ts';
import { maskJson } from '../../shared/secrets/mask-json.ts';
import { splitLines } from '../../shared/text.ts';
import type { StepCompletion } from '../../workflow/complete-step.ts';
import type { ReviewOutput } from '../../workflow/contracts/output-types.ts';
import { PIPELINE_DIR } from '../../workflow/outputs.ts';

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

/** `waiting` needs an approval, `halted` needs a person's decision, and `stopped` can simply be resumed. */
export type LoopResult = { state: 'finished' | 'waiting' | 'halted' | 'stopped'; why: string };

/** A line of events.jsonl. `opening` identifies one opening of a step, so that a resumed loop repeats no paid call. */
export type LoopEvent =
  | { type: 'start' | 'resume'; pid: number; started?: string }
  | ({ type: 'agent'; stage: string; opening: string; agent: string; ms: number } & AgentResult)
  | { type: 'refused'; stage: string; opening: string; why: string; redo: string[] }
  | ({ type: 'stage'; stage: string; task?: string } & Omit<StepCompletion, 'step'>)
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

  async add(event: LoopEvent): Promise<void> {
    const file = join(this.dir, 'events.jsonl');
    // A killed process may have left half a line.
    const separator = /[^\n]$/.test(readText(file) ?? '') ? '\n' : '';
    const line = JSON.stringify(await maskJson({ time: new Date().toISOString(), ...event }));
    appendFileSync(file, `${separator}${line}\n`);
  }

  events<Type extends LoopEvent['type']>(...types: Type[]): (LoopEvent & { type: Type; time: string })[] {
    return splitLines(readText(join(this.dir, 'events.jsonl')) ?? '').flatMap((line) => {
      const event = tryParseJson(line);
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
