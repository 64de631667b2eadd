import { sha256 } from '../base/hash.ts';
import { contextRules } from './context.ts';
import { findPastPadding, withoutNuls, withRealPadding, withTrueLineEnds } from './padded.ts';
import { matchRules, merged, type Span } from './span.ts';
import { findTokens } from './tokens.ts';

/** Where a secret stands. It never holds the value. */
export interface Secret extends Span {
  /** From 1. */
  line: number;
  /** The same for the same value in any file, however it is wrapped or indented. */
  fingerprint: string;
}

const fingerprintOf = (value: string): string => sha256(withoutNuls(value).replace(/\\[nr]|\s/g, '')).slice(0, 16);

/** The secrets in a text, in order. `path` tells program text from configuration. */
export async function findSecrets(given: string, path?: string): Promise<Secret[]> {
  const text = withRealPadding(given);
  const find = async (part: string) => [...(await findTokens(part)), ...matchRules(part, contextRules(path))];
  const spans = merged(await findPastPadding(text, find));
  const lines = spans.length ? withTrueLineEnds(text) : '';
  let line = 1;
  let counted = 0;
  return spans.map((span) => {
    line += lines.slice(counted, span.start).match(/\r\n?|\n/g)?.length ?? 0;
    counted = span.start;
    return { ...span, line, fingerprint: fingerprintOf(text.slice(span.start, span.end)) };
  });
}
