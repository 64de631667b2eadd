import { basename } from 'node:path';
import type { AuditRecord } from '../../project/store/audit-record.ts';
import type { HookStats, Timing } from '../../project/store/hook-stats.ts';
import type { ChainReport } from '../../project/store/verify-chain.ts';
import { formatColumns, plural, sample, terminalSafe, terminalSafeJson } from '../../shared/text.ts';
import { formatLocalTime } from '../../shared/time.ts';

const MAX_SUMMARY = 160;
const MAX_PROBLEMS = 20;
const PART = 1000;

const entries = (count: number): string => `${count} ${count === 1 ? 'entry' : 'entries'}`;

export function renderRecords(records: readonly AuditRecord[], withProject: boolean): string {
  const rows = records.map(({ time, project = '-', decision, kind, gates, summary }) => {
    const short = summary.length > MAX_SUMMARY ? `${summary.slice(0, MAX_SUMMARY)}…` : summary;
    const text = gates?.length ? `${short} [${gates.join(', ')}]` : short;
    return [formatLocalTime(time), ...(withProject ? [basename(project)] : []), decision ?? kind, text].map(
      terminalSafe,
    );
  });
  return formatColumns(rows);
}

/** The lines of one JSON list, in parts, since a whole log would not fit in a string. */
export function* jsonArrayChunks(records: readonly AuditRecord[]): Generator<string> {
  if (records.length === 0) return yield '[]';
  yield '[';
  for (let at = 0; at < records.length; at += PART) {
    yield terminalSafeJson(records.slice(at, at + PART), 2).slice(2, -2) + (at + PART < records.length ? ',' : '');
  }
  yield ']';
}

export function renderLogVerification(report: ChainReport): string {
  const { problems, pruned, torn, databaseFault } = report;
  const lines =
    problems.length === 0
      ? [`The audit log is intact: ${entries(report.entries)}.`]
      : [`The audit log has ${plural(problems.length, 'problem')}:`, ...problems.slice(0, MAX_PROBLEMS)];
  if (problems.length > MAX_PROBLEMS) lines.push('Add --json for the rest.');
  if (pruned > 0) lines.push(`Retention has pruned it through entry ${pruned}.`);
  if (torn.length > 0) lines.push(`Skipped ${plural(torn.length, 'unreadable line')}: ${sample(torn)}.`);
  if (databaseFault) lines.push(`It was not compared with the database: ${databaseFault}`);
  if (!report.tailChecked && report.entries > 0) {
    lines.push('With neither the database nor audit.head, a cut tail would not show.');
  }
  return lines.join('\n');
}

const times = ({ calls, totalMs, maxMs }: Timing): string[] =>
  calls ? [(totalMs / calls).toFixed(2), maxMs.toFixed(2), (totalMs / 1000).toFixed(2)] : ['-', '-', '-'];

export function renderGateStats(stats: HookStats): string {
  const { calls, from = '', to = '', decisions, gates } = stats;
  const ends = Object.entries(decisions).sort(([, a], [, b]) => b - a);
  const [mean, most] = times(stats);
  const table = [
    ['gate', 'refused', 'asked', 'warned', 'waived', 'calls', 'mean ms', 'max ms', 'total s'],
    ...gates.map((it) => [terminalSafe(it.gate), it.refused, it.asked, it.warned, it.waived, it.calls, ...times(it)]),
  ];
  const width = (at: number) => Math.max(...table.map((row) => `${row[at]}`.length));
  const aligned = table.map((row) => row.map((cell, at) => (at ? `${cell}`.padStart(width(at)) : cell)));
  return [
    `${plural(calls, 'hook call')} from ${formatLocalTime(from)} to ${formatLocalTime(to)}: ${terminalSafe(ends.map(([end, count]) => `${count} ${end}`).join(', '))}.`,
    `The gates took ${mean} ms a call, and at most ${most} ms.`,
    '',
    formatColumns(aligned),
  ].join('\n');
}
