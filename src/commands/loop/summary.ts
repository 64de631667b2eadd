import { processStartTime } from '../../shared/process-start.ts';
import { shellJoin } from '../../shared/text.ts';
import type { LoopJournal, LoopResult } from './journal.ts';

export interface LoopSummary {
  id: string;
  state: LoopResult['state'] | 'running';
  why: string;
  branch: string;
  worktree: string;
  usd: number;
  report: string;
  /** The command that continues the loop. Absent while it runs, and once it has finished. */
  resume?: string;
}

function currentState(journal: LoopJournal): Pick<LoopSummary, 'state' | 'why'> {
  const last = journal.events('start', 'resume', 'end').at(-1);
  if (last?.type === 'end') return last;
  const isRunning = last && processStartTime(last.pid) === last.started;
  return isRunning ? { state: 'running', why: '' } : { state: 'stopped', why: 'Its process ended.' };
}

export function summarizeLoop(journal: LoopJournal): LoopSummary {
  const { id, branch, worktree } = journal.metadata;
  const { state, why } = currentState(journal);
  const flags = state === 'waiting' || state === 'halted' ? ['--approve'] : [];
  const canResume = state !== 'finished' && state !== 'running';
  const resume = canResume ? shellJoin('strut', 'loop', '--resume', id, ...flags) : undefined;
  return { id, state, why, branch, worktree, usd: journal.costUsd, report: journal.reportPath, resume };
}
