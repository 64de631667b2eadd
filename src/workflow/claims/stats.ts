import type { Project } from '../../project/project.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { type ClientTab, openClaimStore } from './claim-store.ts';

interface TaskStats {
  task: string;
  list: string;
  claims: number;
  refused: number;
  /** The total over all its claims. */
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

export type ClaimStats = Awaited<ReturnType<typeof claimStats>>;

/** Totals for `strut tasks stats`, from the repository's past and open claims. */
export async function claimStats(project: Project) {
  const store = await openClaimStore(project);
  const tasks = new Map<string, TaskStats>();
  const sessions = new Map<string, SessionStats>();
  const contention = { granted: 0, refused: 0, takenOver: 0 };
  function noteActivity({ tab, session }: ClientTab, at: number): SessionStats {
    const empty = { session, claims: 0, done: 0, refused: 0, writes: 0, lastActive: '' };
    const stats = getOrCompute(sessions, tab, () => empty);
    stats.lastActive = [stats.lastActive, new Date(at).toISOString()].sort()[1] as string;
    return stats;
  }

  for (const claim of store.history()) {
    const { id, list, outcome, claimedAt, activeAt, endedAt } = claim;
    const empty = { task: id, list, claims: 0, refused: 0, heldMs: 0, done: false };
    const task = getOrCompute(tasks, `${list}\n${id}`, () => empty);
    const session = noteActivity(claim, activeAt);
    const count = outcome === 'refused' ? 'refused' : 'claims';
    task[count]++;
    session[count]++;
    contention[outcome === 'refused' ? 'refused' : 'granted']++;
    // A dead process or a lapse is noticed only later, so such a claim counts as held until its last write.
    task.heldMs += (outcome === 'died' || outcome === 'taken' ? activeAt : (endedAt ?? Date.now())) - claimedAt;
    if (outcome === 'taken' || outcome === 'lost') contention.takenOver++;
    if (outcome === 'done') session.done++;
    task.done ||= outcome === 'done';
  }
  for (const row of store.writeCounts()) noteActivity(row, row.editedAt).writes = row.writes;
  // The share of requests that found the task held.
  const rate = contention.refused / (contention.granted + contention.refused || 1);
  return { contention: { ...contention, rate }, tasks: [...tasks.values()], sessions: [...sessions.values()] };
}
