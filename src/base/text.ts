export const linesOf = (text: string): string[] => (text ? text.replace(/(\r\n?|\n)$/, '').split(/\r\n?|\n/) : []);

/** One word of a POSIX command line, quoted only if it has to be. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const commandLine = (...words: string[]): string => words.map(shellWord).join(' ');

/** "a, b, c and 4 more" */
export function sample(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
