import { basename } from 'node:path';
import type { AuditRecord } from '../../project/store/audit-record.ts';
import type { HookStats } from '../../project/store/hook-stats.ts';
import type { Timing } from '../../project/store/tally.ts';
import type { ChainReport } from '../../project/store/verify-chain.ts';
import { formatColumns, plural, sample, terminalSafe, terminalSafeJson } from '../../shared/text.ts';
import { formatLocalTime } from '../../shared/time.ts';
import type { Paint, Style } from './frame/colour.ts';
import { truncate } from './frame/truncate.ts';

const MAX_SUMMARY = 160;
const MAX_PROBLEMS = 20;
const CHUNK = 1000;
const STYLES = new Map(Object.entries<Style>({ warn: 'warn', ask: 'warn', deny: 'bad' }));

export function renderRecords(records: readonly AuditRecord[], withProject: boolean, paint: Paint): string {
  const outcomes = records.map(({ decision, kind }) => terminalSafe(decision ?? kind));
  const width = outcomes.reduce((widest, { length }) => Math.max(widest, length), 0);
  const rows = records.map(({ time, project = '-', gates, summary }, index) => {
    const outcome = outcomes[index] ?? '';
    const text = terminalSafe(truncate(summary, MAX_SUMMARY) + (gates?.length ? ` [${gates.join(', ')}]` : ''));
    const where = withProject ? [terminalSafe(basename(project))] : [];
    // One cell, since `formatColumns` would count the colour codes as width.
    return [formatLocalTime(time), ...where, `${paint(STYLES.get(outcome), outcome, width)}  ${text}`];
  });
  return formatColumns(rows);
}

/** One JSON array in several chunks, since a whole log may exceed the maximum length of a string. */
export function* jsonArrayChunks(records: readonly AuditRecord[]): Generator<string> {
  if (records.length === 0) return yield '[]';
  yield '[';
  for (let at = 0; at < records.length; at += CHUNK) {
    yield terminalSafeJson(records.slice(at, at + CHUNK), 2).slice(2, -2) + (at + CHUNK < records.length ? ',' : '');
  }
  yield ']';
}

export function renderLogVerification(report: ChainReport, paint: Paint): string {
  const { entries, problems, pruned, torn, databaseFault } = report;
  const lines = problems.length
    ? [`The audit log has ${paint('bad', plural(problems.length, 'problem'))}:`, ...problems.slice(0, MAX_PROBLEMS)]
    : [`The audit log is ${paint('good', 'intact')}: ${entries} ${entries === 1 ? 'entry' : 'entries'}.`];
  if (problems.length > MAX_PROBLEMS) lines.push('Add --json for the rest.');
  if (pruned > 0) lines.push(`Retention has pruned it through entry ${pruned}.`);
  if (torn.length > 0) lines.push(`Skipped ${plural(torn.length, 'unreadable line')}: ${sample(torn)}.`);
  if (databaseFault) lines.push(`It was not compared with the database: ${databaseFault}`);
  if (!report.tailChecked && entries > 0) {
    lines.push('Without the database or audit.head, entries removed from the end cannot be detected.');
  }
  return lines.join('\n');
}

const times = ({ calls, totalMs, maxMs }: Timing): string[] =>
  calls ? [(totalMs / calls).toFixed(2), maxMs.toFixed(2), (totalMs / 1000).toFixed(2)] : ['-', '-', '-'];

export function renderGateStats(stats: HookStats): string {
  const { calls, from = '', to = '', decisions, gates } = stats;
  const byFrequency = Object.entries(decisions).sort(([, a], [, b]) => b - a);
  const [mean, max] = times(stats);
  const table = [
    ['gate', 'refused', 'asked', 'warned', 'waived', 'calls', 'mean ms', 'max ms', 'total s'],
    ...gates.map((it) => [terminalSafe(it.gate), it.refused, it.asked, it.warned, it.waived, it.calls, ...times(it)]),
  ];
  const width = (at: number) => Math.max(...table.map((row) => `${row[at]}`.length));
  const aligned = table.map((row) => row.map((cell, at) => (at ? `${cell}`.padStart(width(at)) : cell)));
  return [
    `${plural(calls, 'hook call')} from ${formatLocalTime(from)} to ${formatLocalTime(to)}: ${terminalSafe(byFrequency.map(([decision, count]) => `${count} ${decision}`).join(', '))}.`,
    `The gates took ${mean} ms a call, and at most ${max} ms.`,
    '',
    formatColumns(aligned),
  ].join('\n');
}
