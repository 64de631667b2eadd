import { processStartTime } from '../../shared/process-start.ts';
import { shellJoin } from '../../shared/text.ts';
import type { DriverResult } from '../driver/journal.ts';
import type { LoopJournal } from './journal.ts';

export type LoopSummary = ReturnType<typeof summarizeLoop>;

function currentState(journal: LoopJournal): DriverResult | { state: 'running'; why: string } {
  const last = journal.events('start', 'resume', 'end').at(-1);
  if (last?.type === 'end') return last;
  const isRunning = last && processStartTime(last.pid) === last.started;
  return isRunning ? { state: 'running', why: '' } : { state: 'stopped', why: 'Its process ended.' };
}

/** `resume` is the command that continues the loop. It is absent while the loop runs, and once it has finished. */
export function summarizeLoop(journal: LoopJournal) {
  const { id, branch, worktree } = journal.metadata;
  const { state, why } = currentState(journal);
  const flags = state === 'waiting' || state === 'halted' ? ['--approve'] : [];
  const canResume = state !== 'finished' && state !== 'running';
  const resume = canResume ? shellJoin('strut', 'loop', '--resume', id, ...flags) : undefined;
  return { id, state, why, branch, worktree, usd: journal.costUsd, report: journal.reportPath, resume };
}
