// What a driver has done, as lines of JSON, so that a resumed run repeats no paid call.

import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AgentResult } from '../../hook/claude-code/headless.ts';
import { readText } from '../../shared/files.ts';
import { tryParseJson } from '../../shared/json.ts';
import { maskJson } from '../../shared/secrets/mask-json.ts';
import { splitLines } from '../../shared/text.ts';
import type { StepCompletion } from '../../workflow/complete-step.ts';
import type { ReviewOutput } from '../../workflow/contracts/output-types.ts';

/** `waiting` needs an approval, `halted` needs a person's decision, and `stopped` can simply be resumed. */
export type DriverResult = { state: 'finished' | 'waiting' | 'halted' | 'stopped'; why: string };

/** `opening` identifies one opening of a step. */
export type JournalEvent =
  | { type: 'start' | 'resume'; pid: number; started?: string }
  | ({ type: 'agent'; stage: string; opening: string; agent: string; ms: number } & Omit<AgentResult, 'reply'>)
  | { type: 'refused'; stage: string; opening: string; why: string; redo: string[] }
  | ({ type: 'stage'; stage: string; task?: string } & Omit<StepCompletion, 'step'>)
  | { type: 'findings'; stage: string; agent?: string; verdict: string; findings: ReviewOutput['findings'] }
  | ({ type: 'end' } & DriverResult);

export class Journal {
  constructor(private readonly file: string) {}

  async add(event: JournalEvent): Promise<void> {
    // A killed process may have left half a line.
    const separator = /[^\n]$/.test(readText(this.file) ?? '') ? '\n' : '';
    const line = JSON.stringify(await maskJson({ time: new Date().toISOString(), ...event }));
    mkdirSync(dirname(this.file), { recursive: true });
    appendFileSync(this.file, `${separator}${line}\n`);
  }

  events<Type extends JournalEvent['type']>(...types: Type[]): (JournalEvent & { type: Type; time: string })[] {
    return splitLines(readText(this.file) ?? '').flatMap((line) => {
      const event = tryParseJson(line);
      return types.includes(event?.type) ? [event] : [];
    });
  }

  get costUsd(): number {
    return this.events('agent').reduce((sum, { usd }) => sum + usd, 0);
  }
}
