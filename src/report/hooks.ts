// What the gates said to hook calls, and how long they took.
import { remember } from '../base/lazy.ts';
import type { AuditRecord } from '../store/record.ts';
import { type GateStats, gateStats, outcomesOf, type Stats } from '../store/stats.ts';
import { type Calendar, calendarOf } from './calendar.ts';
import { Newest, type Scope, timeOf } from './scope.ts';

const MAX_LATEST = 25;
/** More colours than these cannot be told apart. */
const MAX_SERIES = 5;

export interface Refusal {
  time: number;
  project?: string;
  call: string;
  gates: string[];
  reason?: string;
}

export interface Hooks extends Stats {
  calendar: Calendar;
  /** Refusals in each period of the calendar. The last series may stand for all other gates. */
  series: { gate?: string; counts: number[] }[];
  latest: Refusal[];
}

const SUMMED = ['refused', 'asked', 'warned', 'waived', 'calls', 'totalMs'] as const;

function merged(parts: Stats[]): Stats {
  const all: Stats = { calls: 0, totalMs: 0, maxMs: 0, decisions: {}, gates: [] };
  const gates = new Map<string, GateStats>();
  for (const part of parts) {
    all.calls += part.calls;
    all.totalMs += part.totalMs;
    all.maxMs = Math.max(all.maxMs, part.maxMs);
    all.from = [all.from, part.from].sort()[0];
    for (const [name, count] of Object.entries(part.decisions))
      all.decisions[name] = (all.decisions[name] ?? 0) + count;
    for (const row of part.gates) {
      const sum = remember(gates, row.gate, () => row);
      if (sum === row) continue;
      for (const field of SUMMED) sum[field] += row[field];
      sum.maxMs = Math.max(sum.maxMs, row.maxMs);
    }
  }
  return { ...all, gates: [...gates.values()].sort((a, b) => b.refused - a.refused || b.totalMs - a.totalMs) };
}

/** A file tool's path is given from the project's root. A command stays as it was typed. */
const callOf = ({ summary, project }: AuditRecord): string =>
  /^(?:Bash|PowerShell|Monitor) /.test(summary) ? summary : summary.replaceAll(` ${project}/`, ' ');

export async function hooksOf(scope: Scope): Promise<Hooks> {
  const stats = merged(await Promise.all(scope.filters().map((filter) => gateStats(scope.workspace.store, filter))));
  const calendar = calendarOf(stats.from ? Date.parse(stats.from) : scope.now, scope.now);
  const refusing = stats.gates.filter(({ refused }) => refused).map(({ gate }) => gate);
  const names = refusing.length > MAX_SERIES + 1 ? [...refusing.slice(0, MAX_SERIES), undefined] : refusing;
  const series = names.map((gate) => ({ gate, counts: calendar.starts.map(() => 0) }));
  const latest = new Newest<Refusal>(MAX_LATEST);
  for (const stream of refusing.length ? await scope.streams({ kind: 'hook', decision: 'deny' }) : []) {
    for (const record of stream) {
      const time = timeOf(record);
      const gates = outcomesOf(record).flatMap(([gate, outcome]) => (outcome === 'refused' ? gate : []));
      const at = Math.max(
        0,
        calendar.starts.findLastIndex((start) => start <= time),
      );
      for (const name of gates) {
        const { counts = [] } = series.find(({ gate }) => gate === name) ?? series.at(-1) ?? {};
        counts[at] = (counts[at] ?? 0) + 1;
      }
      const reason = [record.detail?.reasons].flat().find((it) => typeof it === 'string');
      latest.add({ time, project: record.project, call: callOf(record), gates, reason });
    }
  }
  return { ...stats, calendar, series, latest: latest.items };
}
