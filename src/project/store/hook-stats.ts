// Statistics for hook calls: refusals and time for each gate.
import { getOrCompute } from '../../shared/lazy.ts';
import { type EventFilter, matchesFilter, type NormalizedFilter, normalizeFilter } from './event-filter.ts';
import { auditLogPath, rotatedLogPaths } from './log-files.ts';
import type { Store } from './store.ts';
import { cachedTallies, emptyGateStats, type GateStats, type Tally, type Timing, tallyFile } from './tally.ts';

/** Totals over hook calls. A call's time is the sum of its gates' times. */
export interface HookStats extends Timing {
  /** The times of the first call and the last. */
  from?: string;
  to?: string;
  /** How many calls ended in each decision. */
  decisions: Record<string, number>;
  /** Most refusals first, then most time. */
  gates: GateStats[];
}

const COUNTS = ['refused', 'asked', 'warned', 'waived'] as const;

function add(sum: Timing, { calls, totalMs, maxMs }: Timing): void {
  sum.calls += calls;
  sum.totalMs = Math.round((sum.totalMs + totalMs) * 100) / 100;
  sum.maxMs = Math.max(sum.maxMs, maxMs);
}

/** Uses a rotated file's cached sums, unless `since` or `until` falls inside one of them. */
function rotatedTallies(path: string, wanted: NormalizedFilter): Tally[] {
  const { since, until, ...rest } = wanted;
  const matchesAt = (tally: Tally, time: string, bounds: NormalizedFilter) =>
    matchesFilter({ ...tally, gates: [], kind: 'hook', time }, bounds);
  const overlapping = cachedTallies(path).filter(
    (it) => matchesAt(it, it.to, { ...rest, since }) && matchesAt(it, it.from, { until }),
  );
  const isFullyInside = (it: Tally) => matchesAt(it, it.from, { since }) && matchesAt(it, it.to, { until });
  return overlapping.every(isFullyInside) ? overlapping : tallyFile(path, wanted);
}

function talliesIn(dir: string, wanted: NormalizedFilter): Tally[] {
  for (;;) {
    const rotated = rotatedLogPaths(dir);
    const current = tallyFile(auditLogPath(dir), wanted);
    const hasRotated = rotatedLogPaths(dir).at(-1) !== rotated.at(-1);
    if (!hasRotated) return [...rotated.flatMap((path) => rotatedTallies(path, wanted)), ...current];
  }
}

/** Adds up the calls that match each filter. A filter's `gate` selects a row of the result, not the calls that are counted. */
export async function computeHookStats(store: Store, ...filters: Omit<EventFilter, 'kind'>[]): Promise<HookStats> {
  const stats: HookStats = { calls: 0, totalMs: 0, maxMs: 0, decisions: {}, gates: [] };
  const rows = new Map<string, GateStats>();
  for (const { gate: only, ...filter } of filters) {
    for (const tally of talliesIn(store.dir, await normalizeFilter(filter))) {
      const { decision, from, to } = tally;
      if (!stats.from || from < stats.from) stats.from = from;
      if (!stats.to || to > stats.to) stats.to = to;
      stats.decisions[decision] = (stats.decisions[decision] ?? 0) + tally.calls;
      add(stats, tally);
      for (const part of tally.gates.filter(({ gate }) => only === undefined || gate === only)) {
        const row = getOrCompute(rows, part.gate, () => emptyGateStats(part.gate));
        for (const outcome of COUNTS) row[outcome] += part[outcome];
        add(row, part);
      }
    }
  }
  stats.gates = [...rows.values()].sort((a, b) => b.refused - a.refused || b.totalMs - a.totalMs);
  return stats;
}
