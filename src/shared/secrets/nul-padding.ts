// UTF-16 and UTF-32 are read as UTF-8 like any other file, which leaves NULs between the letters of a secret.
// Skipping those finds it in either byte order, with or without a byte-order mark, and in a file of mixed encodings.
import type { SecretSpan } from './span.ts';

/** Eight or more characters, each followed by one NUL (UTF-16) or three (UTF-32). Other NULs still separate text. */
const PADDED = ['\0', '\0\0\0'].map((padding) => {
  const char = `[\t-\r -~\ufffd]${padding}`;
  return new RegExp(`${char.repeat(8)}(?:${char})*[^\0]?`, 'g');
});

/** Copies in a loop, as `replaceAll` takes seconds over the millions of NULs in a large file. */
export function withoutNuls(text: string): string {
  if (!text.includes('\0')) return text;
  const output = Buffer.allocUnsafe(2 * text.length);
  let end = 0;
  for (let at = 0; at < text.length; at++)
    if (text.charCodeAt(at)) end = output.writeUInt16LE(text.charCodeAt(at), end);
  return output.toString('utf16le', 0, end);
}

/** In the predicted output of a shell command, each NUL appears as an ellipsis. */
const SHOWN_PADDING = /(?:…(?:……)?[^…]){8}/;

export const restoreNulPadding = (text: string): string =>
  text.includes('…') && SHOWN_PADDING.test(text) ? text.replaceAll('…', '\0') : text;

/** Runs `find` on `text`, and again on its NUL-padded runs without the NULs. All offsets are into `text`. */
export async function findIgnoringNulPadding(
  text: string,
  find: (text: string) => Promise<SecretSpan[]>,
): Promise<SecretSpan[]> {
  const spans = await find(text);
  if (!text.includes('\0')) return spans;
  let joined = '';
  const runs: { from: number; to: number; width: number }[] = [];
  for (const { 0: run, index } of PADDED.flatMap((pattern) => [...text.matchAll(pattern)])) {
    runs.push({ from: joined.length, to: index, width: run[2] === '\0' ? 4 : 2 });
    joined += `${withoutNuls(run)}\n`;
  }
  const originalOffset = (at: number) => {
    const { from = 0, to = 0, width = 1 } = runs.findLast((run) => run.from <= at) ?? {};
    return to + (at - from) * width;
  };
  const padded = (await find(joined)).map(({ kind, start, end }) => ({
    kind,
    start: originalOffset(start),
    end: originalOffset(end - 1) + 1,
  }));
  return [...spans, ...padded];
}

/** In UTF-16, characters such as 上 and 不 contain a newline byte. A real newline is padded, or ends a line of ASCII. */
const FALSE_LINE_END = /\r|\n(?!\0)(?<!\r\0*\n|[ -~]{8}\n)/g;

/** Replaces false line endings with spaces, so that lines can be counted. */
export function blankFalseLineEnds(text: string): string {
  if (!text.includes('\0')) return text;
  // UTF-16's byte-order mark is not valid UTF-8, and was read as two replacement characters.
  const start = text.startsWith('\ufffd\ufffd') ? 0 : Math.max(0, text.indexOf('\0') - 1);
  const end = text.lastIndexOf('\0') + 1;
  return text.slice(0, start) + text.slice(start, end).replace(FALSE_LINE_END, ' ') + text.slice(end);
}
