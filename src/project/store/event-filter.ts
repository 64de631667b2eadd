import type { AuditRecord } from './audit-record.ts';
import { redactText } from './redact.ts';

/** An entry must meet every field that is given. */
export interface EventFilter {
  /** The project's root. */
  project?: string;
  session?: string;
  /** A gate that is listed in the entry's `gates`. */
  gate?: string;
  kind?: string;
  decision?: string;
  /** From this time on, in milliseconds since 1970. */
  since?: number;
  /** Before this time. */
  until?: number;
}

type Field = keyof EventFilter;
export type FilterableRecord = Pick<AuditRecord, 'project' | 'session' | 'gates' | 'kind' | 'decision' | 'time'>;

/** A filter with its values as the log stores them: text masked, and times in ISO format. */
export type NormalizedFilter = Partial<Record<Field, string>>;

/** Each field's condition, as SQL for the database and as a function for the log files. */
const CONDITIONS: Record<Field, [sql: string, matches: (record: FilterableRecord, wanted: string) => unknown]> = {
  project: ['project = @project', ({ project }, wanted) => project === wanted],
  session: ['session = @session', ({ session }, wanted) => session === wanted],
  kind: ['kind = @kind', ({ kind }, wanted) => kind === wanted],
  decision: ['decision = @decision', ({ decision }, wanted) => decision === wanted],
  since: ['time >= @since', ({ time }, wanted) => time >= wanted],
  until: ['time < @until', ({ time }, wanted) => time < wanted],
  gate: [
    // Most entries name no gate, which the first condition detects without parsing their JSON.
    `substr(record, instr(record, '"gates":[') + 9, 1) = '"'
     AND EXISTS (SELECT 1 FROM json_each(record, '$.gates') WHERE value = @gate)`,
    ({ gates }, wanted) => gates?.includes?.(wanted),
  ],
};

const FIELDS = Object.keys(CONDITIONS) as Field[];

/** Text is masked as it was when stored, so that a path which looks like a secret still matches. */
export async function normalizeFilter(filter: EventFilter): Promise<NormalizedFilter> {
  const wanted: NormalizedFilter = {};
  for (const field of FIELDS) {
    const value = filter[field];
    if (value === undefined) continue;
    wanted[field] = typeof value === 'number' ? new Date(value).toISOString() : await redactText(value);
  }
  return wanted;
}

export const matchesFilter = (record: FilterableRecord, wanted: NormalizedFilter): boolean =>
  FIELDS.every((field) => wanted[field] === undefined || CONDITIONS[field][1](record, wanted[field]));

/** Rules out most lines of the log without parsing them. */
export function linePrefilter({ project, session, kind, decision, gate }: NormalizedFilter): (line: string) => boolean {
  const parts = [project, session, kind, decision, gate].flatMap((text) => (text ? JSON.stringify(text) : []));
  if (gate) parts.unshift('"gates":["');
  return (line) => parts.every((part) => line.includes(part));
}

export const sqlConditions = (wanted: NormalizedFilter): string[] =>
  FIELDS.flatMap((field) => (wanted[field] === undefined ? [] : CONDITIONS[field][0]));
