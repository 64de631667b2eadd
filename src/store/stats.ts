// Refusals and time for each gate.
import { remember } from '../base/lazy.ts';
import { type EventFilter, newestEvents } from './query.ts';
import type { AuditRecord } from './record.ts';
import type { Store } from './store.ts';

/** What a gate did to a call that it found fault with. */
export type Outcome = 'refused' | 'asked' | 'warned' | 'waived';

export interface Timing {
  calls: number;
  totalMs: number;
  maxMs: number;
}

export type GateStats = { gate: string } & Record<Outcome, number> & Timing;

/** Of hook calls. A call's time is that of all its gates. */
export interface Stats extends Timing {
  /** The times of the first call and the last. */
  from?: string;
  to?: string;
  /** How many calls ended in each decision. */
  decisions: Record<string, number>;
  /** Most refusals first, then most time. */
  gates: GateStats[];
}

const OUTCOMES: Record<string, Outcome> = { deny: 'refused', ask: 'asked', warn: 'warned', waived: 'waived' };

/** A call that one gate refuses may have only a warning, or a waived finding, from another. */
export function outcomesOf({ kind, decision = '', gates = [], detail }: AuditRecord): [gate: string, Outcome][] {
  const outcome = OUTCOMES[decision];
  if (kind !== 'hook' || !outcome) return [];
  const { waived = [], warned = [] } = (detail ?? {}) as Record<string, string[]>;
  return gates.map((gate) => {
    if (waived.some((reason) => reason.startsWith(`[${gate}]`))) return [gate, 'waived'];
    return [gate, warned.includes(gate) ? 'warned' : outcome];
  });
}

/** The milliseconds that each gate took over a hook call. */
export const timingsOf = ({ detail }: AuditRecord): [gate: string, ms: number][] =>
  Object.entries(detail?.ms ?? {}).filter(([, ms]) => typeof ms === 'number');

function time(timing: Timing, ms: number): void {
  timing.calls++;
  timing.totalMs += ms;
  timing.maxMs = Math.max(timing.maxMs, ms);
}

/** A `gate` in the filter picks that gate's row, which still counts the calls that it let pass. */
export async function gateStats(store: Store, { gate: only, ...filter }: EventFilter): Promise<Stats> {
  const stats: Stats = { calls: 0, totalMs: 0, maxMs: 0, decisions: {}, gates: [] };
  const rows = new Map<string, GateStats>();
  const blank = { refused: 0, asked: 0, warned: 0, waived: 0, calls: 0, totalMs: 0, maxMs: 0 };
  const row = (gate: string) => remember(rows, gate, () => ({ gate, ...blank }));
  for (const record of await newestEvents(store, { ...filter, kind: 'hook' })) {
    const { decision = 'pass' } = record;
    stats.to ??= record.time;
    stats.from = record.time;
    stats.decisions[decision] = (stats.decisions[decision] ?? 0) + 1;
    for (const [gate, outcome] of outcomesOf(record)) row(gate)[outcome]++;
    let total = 0;
    for (const [gate, ms] of timingsOf(record)) {
      time(row(gate), ms);
      total += ms;
    }
    time(stats, total);
  }
  stats.gates = [...rows.values()].filter(({ gate }) => only === undefined || gate === only);
  stats.gates.sort((a, b) => b.refused - a.refused || b.totalMs - a.totalMs);
  return stats;
}
