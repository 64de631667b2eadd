export const splitLines = (text: string): string[] => (text ? text.replace(/(\r\n?|\n)$/, '').split(/\r\n?|\n/) : []);

/** One word of a POSIX command line, quoted only if it has to be. */
export const shellQuote = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const shellJoin = (...words: string[]): string => words.map(shellQuote).join(' ');

/** "a, b, c and 4 more" */
export function sample(items: readonly string[], limit = 3): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Control characters, line separators, and bidirectional marks. */
const UNSAFE_CHARACTERS = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const escaped = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Makes text a single line that cannot move the cursor or restyle the terminal. */
export const terminalSafe = (text: string): string =>
  text.replace(/[ \t\r\n]+/g, ' ').replace(UNSAFE_CHARACTERS, escaped);

/** The same for text of several lines. It keeps the line breaks, the tabs and the spaces. */
export const terminalSafeLines = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(UNSAFE_CHARACTERS, (char) => ('\n\t'.includes(char) ? char : escaped(char)));

/** JSON that is safe to print. `JSON.stringify` alone leaves some unsafe characters unescaped. */
export const terminalSafeJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(UNSAFE_CHARACTERS, (char) => (char === '\n' ? char : escaped(char)));

export function formatColumns(rows: readonly (string | number)[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, `${cell}`.length);
  const line = (row: (string | number)[]) => row.map((cell, at) => `${cell}`.padEnd(widths[at] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

/** "40s", "12m", "3h 5m" */
export function formatDuration(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return `${Math.floor(ms / 1000)}s`;
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}
