import { type Stream, UNKNOWN } from './call.ts';
import type { Read } from './effect.ts';

/** Longer text counts as unknown, so that a loop which doubles it stays cheap. */
export const MAX_TEXT = 4 << 20;

export interface Input {
  text: Stream;
  /** The reads that the text comes from. */
  reads: Read[];
}

export const streamOf =
  (text?: string): Stream =>
  async () =>
    text;

export const inputOf = (text?: string): Input => ({ text: streamOf(text), reads: [] });

/** One stream after another. Unknown if no more than blank space is known. */
export function joined(streams: readonly Stream[]): Stream {
  let result: Promise<string | undefined> | undefined;
  const join = async () => {
    let text = await Promise.resolve(''); // a long pipeline would otherwise overflow the stack
    for (const stream of streams) {
      text += (await stream()) ?? UNKNOWN;
      if (text.length > MAX_TEXT) return undefined;
    }
    return text.includes(UNKNOWN) && !text.replaceAll(UNKNOWN, '').trim() ? undefined : text;
  };
  return () => (result ??= join());
}

export function hide(reads: readonly Read[]): void {
  for (const read of reads) read.unseen = true;
}
