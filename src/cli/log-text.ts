import { basename } from 'node:path';
import { columns, inert, inertJson, plural, sample } from '../base/text.ts';
import { localTime } from '../base/time.ts';
import type { AuditRecord } from '../store/record.ts';
import type { Stats, Timing } from '../store/stats.ts';
import type { ChainReport } from '../store/verify.ts';

const MAX_SUMMARY = 160;
const MAX_PROBLEMS = 20;
const PART = 1000;

const entries = (count: number): string => `${count} ${count === 1 ? 'entry' : 'entries'}`;

export function renderRecords(records: readonly AuditRecord[], withProject: boolean): string {
  const rows = records.map(({ time, project = '-', decision, kind, gates, summary }) => {
    const short = summary.length > MAX_SUMMARY ? `${summary.slice(0, MAX_SUMMARY)}…` : summary;
    const text = gates?.length ? `${short} [${gates.join(', ')}]` : short;
    return [localTime(time), ...(withProject ? [basename(project)] : []), decision ?? kind, text].map(inert);
  });
  return columns(rows);
}

/** The lines of one JSON list, in parts, since a whole log would not fit in a string. */
export function* jsonParts(records: readonly AuditRecord[]): Generator<string> {
  if (records.length === 0) return yield '[]';
  yield '[';
  for (let at = 0; at < records.length; at += PART) {
    yield inertJson(records.slice(at, at + PART), 2).slice(2, -2) + (at + PART < records.length ? ',' : '');
  }
  yield ']';
}

export function renderChain(report: ChainReport): string {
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

export function renderStats(stats: Stats): string {
  const { calls, from = '', to = '', decisions, gates } = stats;
  const ends = Object.entries(decisions).sort(([, a], [, b]) => b - a);
  const [mean, most] = times(stats);
  const table = [
    ['gate', 'refused', 'asked', 'warned', 'waived', 'calls', 'mean ms', 'max ms', 'total s'],
    ...gates.map((it) => [inert(it.gate), it.refused, it.asked, it.warned, it.waived, it.calls, ...times(it)]),
  ];
  const width = (at: number) => Math.max(...table.map((row) => `${row[at]}`.length));
  const aligned = table.map((row) => row.map((cell, at) => (at ? `${cell}`.padStart(width(at)) : cell)));
  return [
    `${plural(calls, 'hook call')} from ${localTime(from)} to ${localTime(to)}: ${inert(ends.map(([end, count]) => `${count} ${end}`).join(', '))}.`,
    `The gates took ${mean} ms a call, and at most ${most} ms.`,
    '',
    columns(aligned),
  ].join('\n');
}
