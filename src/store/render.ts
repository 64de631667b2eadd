import { basename } from 'node:path';
import { columns, inert, plural, sample } from '../base/text.ts';
import type { AuditRecord } from './record.ts';
import type { ChainReport } from './verify.ts';

const MAX_SUMMARY = 160;
const MAX_PROBLEMS = 20;

/** Swedish dates read as `2025-01-31 14:05:09`. */
const localTime = (time: string): string => new Date(time).toLocaleString('sv');

export function renderRecords(records: readonly AuditRecord[], withProject: boolean): string {
  const rows = records.map(({ time, project = '-', decision, kind, gates, summary }) => {
    const short = summary.length > MAX_SUMMARY ? `${summary.slice(0, MAX_SUMMARY)}…` : summary;
    const text = gates?.length ? `${short} [${gates.join(', ')}]` : short;
    return [localTime(time), ...(withProject ? [basename(project)] : []), decision ?? kind, text].map(inert);
  });
  return columns(rows);
}

export function renderChain({ entries, problems, torn, comparedWithDatabase }: ChainReport): string {
  const lines =
    problems.length === 0
      ? [`The audit log is intact: ${entries} ${entries === 1 ? 'entry' : 'entries'}.`]
      : [`The audit log has ${plural(problems.length, 'problem')}:`, ...problems.slice(0, MAX_PROBLEMS)];
  if (problems.length > MAX_PROBLEMS) lines.push('Add --json for the rest.');
  if (torn.length > 0) lines.push(`Skipped ${plural(torn.length, 'unreadable line')}: ${sample(torn)}.`);
  if (!comparedWithDatabase && entries > 0) lines.push('The database is unavailable, so a cut tail would not show.');
  return lines.join('\n');
}
