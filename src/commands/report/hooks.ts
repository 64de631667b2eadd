// How the gates decided hook calls, and how long they took.

import type { AuditRecord } from '../../project/store/audit-record.ts';
import { gateCallResults, refusalReason } from '../../project/store/gate-results.ts';
import { computeHookStats } from '../../project/store/hook-stats.ts';
import { NewestItems, type ReportScope, recordTime } from './scope.ts';
import { buildTimeBuckets } from './time-buckets.ts';

const MAX_LATEST = 25;
/** The chart has one colour for each series, and more than this are hard to tell apart. */
const MAX_SERIES = 5;

export interface RefusalView {
  time: number;
  project?: string;
  call: string;
  gates: string[];
  reason?: string;
}

export type HooksView = Awaited<ReturnType<typeof buildHooksView>>;

/** Makes a file tool's path relative to the project root. A shell command stays as it was typed. */
const describeCall = ({ summary, project }: AuditRecord): string =>
  /^(?:Bash|PowerShell|Monitor) /.test(summary) ? summary : summary.replaceAll(` ${project}/`, ' ');

export async function buildHooksView(scope: ReportScope) {
  const stats = await computeHookStats(scope.workspace.store, ...scope.filters());
  const buckets = buildTimeBuckets(stats.from ? Date.parse(stats.from) : scope.now, scope.now);
  const refusing = stats.gates.filter(({ refused }) => refused).map(({ gate }) => gate);
  const names = refusing.length > MAX_SERIES + 1 ? [...refusing.slice(0, MAX_SERIES), undefined] : refusing;
  // Refusals in each time bucket, by gate. A last series without a `gate` stands for all the other gates.
  const series = names.map((gate) => ({ gate, counts: buckets.starts.map(() => 0) }));
  const latest = new NewestItems<RefusalView>(MAX_LATEST);
  for (const record of refusing.length ? await scope.records({ kind: 'hook', decision: 'deny' }) : []) {
    const time = recordTime(record);
    const gates = gateCallResults(record).flatMap(([gate, outcome]) => (outcome === 'refused' ? gate : []));
    const bucket = buckets.starts.findLastIndex((start) => start <= time);
    const at = Math.max(0, bucket);
    for (const name of gates) {
      const { counts = [] } = series.find(({ gate }) => gate === name) ?? series.at(-1) ?? {};
      counts[at] = (counts[at] ?? 0) + 1;
    }
    latest.add({ time, project: record.project, call: describeCall(record), gates, reason: refusalReason(record) });
  }
  return { ...stats, buckets, series, latest: latest.items };
}
