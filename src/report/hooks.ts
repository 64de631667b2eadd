// What the gates said to hook calls, and how long they took.
import type { AuditRecord } from '../store/record.ts';
import { gateStats, outcomesOf, reasonOf, type Stats } from '../store/stats.ts';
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

/** A file tool's path is given from the project's root. A command stays as it was typed. */
const callOf = ({ summary, project }: AuditRecord): string =>
  /^(?:Bash|PowerShell|Monitor) /.test(summary) ? summary : summary.replaceAll(` ${project}/`, ' ');

export async function hooksOf(scope: Scope): Promise<Hooks> {
  const stats = await gateStats(scope.workspace.store, ...scope.filters());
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
      latest.add({ time, project: record.project, call: callOf(record), gates, reason: reasonOf(record) });
    }
  }
  return { ...stats, calendar, series, latest: latest.items };
}
