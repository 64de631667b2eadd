// What the gates said to hook calls, and how long they took.
import type { AuditRecord } from '../../project/store/audit-record.ts';
import { computeHookStats, gateCallResults, type HookStats, refusalReason } from '../../project/store/hook-stats.ts';
import { NewestItems, type ReportScope, recordTime } from './scope.ts';
import { buildTimeBuckets, type TimeBuckets } from './time-buckets.ts';

const MAX_LATEST = 25;
/** More colours than these cannot be told apart. */
const MAX_SERIES = 5;

export interface RefusalView {
  time: number;
  project?: string;
  call: string;
  gates: string[];
  reason?: string;
}

export interface HooksView extends HookStats {
  calendar: TimeBuckets;
  /** Refusals in each period of the calendar. The last series may stand for all other gates. */
  series: { gate?: string; counts: number[] }[];
  latest: RefusalView[];
}

/** A file tool's path is given from the project's root. A command stays as it was typed. */
const callOf = ({ summary, project }: AuditRecord): string =>
  /^(?:Bash|PowerShell|Monitor) /.test(summary) ? summary : summary.replaceAll(` ${project}/`, ' ');

export async function buildHooksView(scope: ReportScope): Promise<HooksView> {
  const stats = await computeHookStats(scope.workspace.store, ...scope.filters());
  const calendar = buildTimeBuckets(stats.from ? Date.parse(stats.from) : scope.now, scope.now);
  const refusing = stats.gates.filter(({ refused }) => refused).map(({ gate }) => gate);
  const names = refusing.length > MAX_SERIES + 1 ? [...refusing.slice(0, MAX_SERIES), undefined] : refusing;
  const series = names.map((gate) => ({ gate, counts: calendar.starts.map(() => 0) }));
  const latest = new NewestItems<RefusalView>(MAX_LATEST);
  for (const stream of refusing.length ? await scope.recordsByRoot({ kind: 'hook', decision: 'deny' }) : []) {
    for (const record of stream) {
      const time = recordTime(record);
      const gates = gateCallResults(record).flatMap(([gate, outcome]) => (outcome === 'refused' ? gate : []));
      const at = Math.max(
        0,
        calendar.starts.findLastIndex((start) => start <= time),
      );
      for (const name of gates) {
        const { counts = [] } = series.find(({ gate }) => gate === name) ?? series.at(-1) ?? {};
        counts[at] = (counts[at] ?? 0) + 1;
      }
      latest.add({ time, project: record.project, call: callOf(record), gates, reason: refusalReason(record) });
    }
  }
  return { ...stats, calendar, series, latest: latest.items };
}
