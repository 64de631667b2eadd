import type { Project } from '../../project/project.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { ClaimStore, type ClientTab } from './claim-store.ts';
import { repositoryKey } from './claim-transaction.ts';

interface TaskStats {
  task: string;
  list: string;
  claims: number;
  refused: number;
  /** All the time that it has been held. */
  heldMs: number;
  done: boolean;
}

interface SessionStats {
  session: string;
  claims: number;
  done: number;
  refused: number;
  writes: number;
  lastActive: string;
}

export interface ClaimStats {
  /** `rate` is the share of requests that found the task held. */
  contention: { granted: number; refused: number; takenOver: number; rate: number };
  tasks: TaskStats[];
  sessions: SessionStats[];
}

export async function claimStats(project: Project): Promise<ClaimStats> {
  const ledger = new ClaimStore(await project.store.db(), repositoryKey(project));
  const tasks = new Map<string, TaskStats>();
  const sessions = new Map<string, SessionStats>();
  const contention = { granted: 0, refused: 0, takenOver: 0 };
  function activity({ tab, session }: ClientTab, at: number): SessionStats {
    const stats = getOrCompute(sessions, tab, () => ({
      session,
      claims: 0,
      done: 0,
      refused: 0,
      writes: 0,
      lastActive: '',
    }));
    stats.lastActive = [stats.lastActive, new Date(at).toISOString()].sort()[1] as string;
    return stats;
  }

  for (const claim of ledger.history()) {
    const { id, list, outcome, claimedAt, activeAt, endedAt } = claim;
    const task = getOrCompute(tasks, `${list}\n${id}`, () => ({
      task: id,
      list,
      claims: 0,
      refused: 0,
      heldMs: 0,
      done: false,
    }));
    const session = activity(claim, activeAt);
    const count = outcome === 'refused' ? 'refused' : 'claims';
    task[count]++;
    session[count]++;
    contention[outcome === 'refused' ? 'refused' : 'granted']++;
    // A death or a lapse is noticed late, so such a claim counts up to its last write.
    task.heldMs += (outcome === 'died' || outcome === 'taken' ? activeAt : (endedAt ?? Date.now())) - claimedAt;
    if (outcome === 'taken' || outcome === 'lost') contention.takenOver++;
    if (outcome === 'done') session.done++;
    task.done ||= outcome === 'done';
  }
  for (const row of ledger.writeCounts()) activity(row, row.editedAt).writes = row.writes;
  const rate = contention.refused / (contention.granted + contention.refused || 1);
  return { contention: { ...contention, rate }, tasks: [...tasks.values()], sessions: [...sessions.values()] };
}
