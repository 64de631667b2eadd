// UTF-16 and UTF-32 are read as UTF-8 like any other file, which leaves NULs between the letters of a secret.
// Looking past those finds it in either byte order, with or without a mark, and in a file that mixes encodings.
import type { SecretSpan } from './span.ts';

/** Eight or more characters at an even pace. Other NULs, as between the strings of a program, join nothing. */
const PADDED = ['\0', '\0\0\0'].map((padding) => {
  const char = `[\t-\r -~\ufffd]${padding}`;
  return new RegExp(`${char.repeat(8)}(?:${char})*[^\0]?`, 'g');
});

/** Copies by hand, as `replaceAll` takes seconds over the millions of NULs in a large file. */
export function withoutNuls(text: string): string {
  if (!text.includes('\0')) return text;
  const kept = Buffer.allocUnsafe(2 * text.length);
  let end = 0;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at)) end = kept.writeUInt16LE(text.charCodeAt(at), end);
  return kept.toString('utf16le', 0, end);
}

/** In the text that a shell command would write, each NUL is shown as an ellipsis. */
const SHOWN_PADDING = /(?:…(?:……)?[^…]){8}/;

export const restoreNulPadding = (text: string): string =>
  text.includes('…') && SHOWN_PADDING.test(text) ? text.replaceAll('…', '\0') : text;

/** What `find` finds in `text` as it stands, and in its padded stretches. All offsets are into `text`. */
export async function findIgnoringNulPadding(
  text: string,
  find: (text: string) => Promise<SecretSpan[]>,
): Promise<SecretSpan[]> {
  const spans = await find(text);
  if (!text.includes('\0')) return spans;
  let joined = '';
  const stretches: { from: number; to: number; width: number }[] = [];
  for (const { 0: stretch, index } of PADDED.flatMap((pattern) => [...text.matchAll(pattern)])) {
    stretches.push({ from: joined.length, to: index, width: stretch[2] === '\0' ? 4 : 2 });
    joined += `${withoutNuls(stretch)}\n`;
  }
  const placeOf = (at: number) => {
    const { from = 0, to = 0, width = 1 } = stretches.findLast((stretch) => stretch.from <= at) ?? {};
    return to + (at - from) * width;
  };
  const padded = (await find(joined)).map(({ kind, start, end }) => ({
    kind,
    start: placeOf(start),
    end: placeOf(end - 1) + 1,
  }));
  return [...spans, ...padded];
}

/** Characters such as 上 and 不 hold the byte of a line end. A real one is padded, or ends a line of plain text. */
const FALSE_LINE_END = /\r|\n(?!\0)(?<!\r\0*\n|[ -~]{8}\n)/g;

/** The text at the same length, with only its real line ends. */
export function blankFalseLineEnds(text: string): string {
  if (!text.includes('\0')) return text;
  // A byte-order mark is no UTF-8, and was read as two replacement characters.
  const start = text.startsWith('\ufffd\ufffd') ? 0 : Math.max(0, text.indexOf('\0') - 1);
  const end = text.lastIndexOf('\0') + 1;
  return text.slice(0, start) + text.slice(start, end).replace(FALSE_LINE_END, ' ') + text.slice(end);
}
