// Other people's text, made fit to repeat: masked, on one line, and short.

import { maskSecrets } from '../../src/shared/secrets/mask.ts';
import { terminalSafe } from '../../src/shared/text.ts';

/** So far past any clip that a secret cut in two here is never shown. */
const MAX_MASKED = 64_000;

const clip = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;

export const maskAndTruncate = async (text: string, most: number): Promise<string> =>
  clip(terminalSafe(await maskSecrets(text.slice(0, MAX_MASKED))).trim(), most);

export const maskAndTruncateAll = (texts: readonly string[], most: number): Promise<string[]> =>
  Promise.all(texts.map((text) => maskAndTruncate(text, most)));

/** "a, b and 4 more", with as many as fit in about `room` characters. */
export async function formatTruncatedList(items: readonly string[], room: number): Promise<string> {
  const shown: string[] = [];
  for (const item of items) {
    const text = await maskAndTruncate(item, 100);
    if (shown.length && [...shown, text].join(', ').length > room) break;
    shown.push(text);
  }
  return shown.join(', ') + (items.length > shown.length ? ` and ${items.length - shown.length} more` : '');
}

const SHORTEST_LINE = 40;

/** Joins lines in at most `room` characters. Where they do not fit, the longest lines are cut first. */
export function fitLines(lines: readonly string[], room: number): string {
  const cutTo = (most: number) => lines.map((line) => clip(line, most)).join('\n');
  let most = Math.max(0, ...lines.map(({ length }) => length));
  while (most > SHORTEST_LINE && cutTo(most).length > room) most -= 10;
  return room > 0 ? clip(cutTo(most), room) : '';
}
