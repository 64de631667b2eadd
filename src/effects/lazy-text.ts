import type { ReadEffect } from './effect.ts';
import { type LazyText, UNKNOWN } from './program-call.ts';

/** Longer text counts as unknown, so that a loop which doubles it stays cheap. */
export const MAX_TEXT_LENGTH = 4 << 20;

export interface StdinSource {
  text: LazyText;
  /** The reads that the text comes from. */
  reads: ReadEffect[];
}

export const lazyTextOf =
  (text?: string): LazyText =>
  async () =>
    text;

export const stdinOf = (text?: string): StdinSource => ({ text: lazyTextOf(text), reads: [] });

/** One stream after another. Unknown if no more than blank space is known. */
export function concatLazyText(streams: readonly LazyText[]): LazyText {
  let result: Promise<string | undefined> | undefined;
  const join = async () => {
    let text = await Promise.resolve(''); // a long pipeline would otherwise overflow the stack
    for (const stream of streams) {
      text += (await stream()) ?? UNKNOWN;
      if (text.length > MAX_TEXT_LENGTH) return undefined;
    }
    return text.includes(UNKNOWN) && !text.replaceAll(UNKNOWN, '').trim() ? undefined : text;
  };
  return () => (result ??= join());
}

export function markUnseen(reads: readonly ReadEffect[]): void {
  for (const read of reads) read.unseen = true;
}
