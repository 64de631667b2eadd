import { BadInput } from './errors.ts';

export const DAY_MS = 86_400_000;

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const PART = /(\d+(?:\.\d+)?) ?(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?|d(?:ays?)?|w(?:eeks?)?)/gi;
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;
const DAYS_AGO = new Map([
  ['today', 0],
  ['yesterday', 1],
]);

/** The milliseconds in `30m`, `2 hours` or `1h30m`. Undefined for any other text. */
export function parseDuration(text: string): number | undefined {
  const parts = [...text.matchAll(PART)];
  if (parts.length === 0 || text.replace(PART, '').trim()) return undefined;
  return parts.reduce(
    (sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit.charAt(0).toLowerCase()] ?? 0),
    0,
  );
}

function parseDate(text: string): [date: Date, isWholeDay: boolean] | undefined {
  const daysAgo = DAYS_AGO.get(text.toLowerCase());
  if (daysAgo !== undefined) {
    const now = new Date();
    return [new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo), true];
  }
  const [, day, time, zone = ''] = DATE.exec(text) ?? [];
  // `Date` would roll 30 February over into March.
  if (!day || new Date(day).toJSON()?.slice(0, 10) !== day) return undefined;
  return [new Date(`${day}T${time ?? '00:00'}${zone.toUpperCase()}`), !time];
}

/** Parses a duration ago, or a date (local unless it has a zone). `edge` picks the start or the end of a whole day. */
export function parseTimeBound(typed: string, edge: 'start' | 'end'): number {
  const text = typed.trim();
  const span = parseDuration(text.replace(/ ago$/i, ''));
  if (span !== undefined) return Math.max(0, Math.round(Date.now() - span));
  const [date, isWholeDay] = parseDate(text) ?? [];
  if (isWholeDay && edge === 'end') date?.setDate(date.getDate() + 1);
  if (date?.toJSON()) return Math.min(date.getTime(), Date.UTC(9999, 11, 31));
  throw new BadInput(
    'Give a span such as 30m, 2h or 7d, a date such as 2025-01-31 or "2025-01-31 14:00", today or yesterday.',
  );
}

/** `2025-01-31 14:05:09` */
export function formatLocalTime(time: string | number): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toJSON()?.slice(0, 19).replace('T', ' ') ?? '';
}
