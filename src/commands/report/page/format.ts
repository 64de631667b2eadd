// Numbers, durations, dates and project names as the page shows them.
import { formatDuration } from '../../../shared/text.ts';
import { DAY_MS } from '../../../shared/time.ts';

const NUMBER = new Intl.NumberFormat('en');

export const formatCount = (number: number): string => NUMBER.format(number);

export const formatCountWithNoun = (number: number, noun: string): string =>
  `${formatCount(number)} ${noun}${number === 1 ? '' : 's'}`;

export function formatElapsed(ms: number): string {
  if (ms < 1000) return `${ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0)} ms`;
  if (ms < 10_000) return `${(ms / 1000).toFixed(1)}s`;
  return ms < 2 * DAY_MS ? formatDuration(ms) : `${Math.floor(ms / DAY_MS)} days`;
}

const formatter = (options: Intl.DateTimeFormatOptions) => {
  const format = new Intl.DateTimeFormat('en-GB', options);
  return (time: number) => (Number.isFinite(time) ? format.format(time) : '?');
};

export const formatClockTime = formatter({ hour: '2-digit', minute: '2-digit' });
export const formatDayMonth = formatter({ day: 'numeric', month: 'short' });
export const formatMonthYear = formatter({ month: 'short', year: 'numeric' });
export const formatFullDate = formatter({ day: 'numeric', month: 'short', year: 'numeric' });
export const formatDateTime = (time: number): string => `${formatDayMonth(time)}, ${formatClockTime(time)}`;

/** A position or length in a chart. Charts scale with the page, so they use percentages. */
export const percent = (part: number, whole: number): string => `${((100 * part) / (whole || 1)).toFixed(2)}%`;

/** Gives a project's name, or undefined for the project that the report is about. */
export type ProjectLabeler = (root: string | undefined) => string | undefined;
