import type { Effect, ReadEffect } from './effect.ts';
import { type LazyText, type ProgramCall, UNKNOWN } from './program-call.ts';

/** Longer text counts as unknown, so that a loop which doubles it stays cheap. */
export const MAX_TEXT_LENGTH = 4 << 20;

/** Replaces a real NUL in output, as from `find -print0`, because NUL itself means `UNKNOWN`. */
export const NUL_PLACEHOLDER = '\uffff';

export interface StdinSource {
  text: LazyText;
  /** The reads that the text comes from. */
  reads: ReadEffect[];
}

export interface ShellIo {
  stdin: StdinSource;
  /** Collects what is printed. */
  stdout: LazyText[];
}

export const lazyTextOf =
  (text?: string): LazyText =>
  async () =>
    text;

export const printNothing = (call: ProgramCall): void => call.print(lazyTextOf(''));

export const stdinOf = (text?: string): StdinSource => ({ text: lazyTextOf(text), reads: [] });

/** Joins streams in order. The result is unknown if its only known parts are whitespace. */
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

export const asLines = (lines: readonly string[], end = '\n'): string => lines.map((line) => line + end).join('');

/** Records that what the reads among these effects return is not shown to the agent. */
export function markUnseen(effects: readonly Effect[]): void {
  for (const effect of effects) if (effect.kind === 'read') effect.unseen = true;
}
