import { basename } from 'node:path';
import { plural, sample } from '../base/text.ts';
import type { AuditRecord } from './record.ts';
import type { ChainReport } from './verify.ts';

const MAX_SUMMARY = 160;
const MAX_PROBLEMS = 20;

/** Controls, line separators, and the marks that reorder text. */
const ACTIVE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** One line that cannot move the cursor or restyle the terminal. */
const inert = (text: string): string => text.replace(/[ \t\r\n]+/g, ' ').replace(ACTIVE, escaped);

/** Swedish dates read as `2025-01-31 14:05:09`. */
const localTime = (time: string): string => new Date(time).toLocaleString('sv');

export function renderRecords(records: readonly AuditRecord[], withProject: boolean): string {
  const rows = records.map(({ time, project = '-', decision, kind, gates, summary }) => {
    const short = summary.length > MAX_SUMMARY ? `${summary.slice(0, MAX_SUMMARY)}…` : summary;
    const text = gates?.length ? `${short} [${gates.join(', ')}]` : short;
    return [localTime(time), ...(withProject ? [basename(project)] : []), decision ?? kind, text].map(inert);
  });
  const widths = rows[0]?.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths?.[column] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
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
