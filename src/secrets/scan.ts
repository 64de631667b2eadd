import { sha256 } from '../base/hash.ts';
import { contextRules } from './context.ts';
import { matchRules, merged, type Span } from './span.ts';
import { findTokens } from './tokens.ts';

/** Where a secret stands. It never holds the value. */
export interface Secret extends Span {
  /** From 1. */
  line: number;
  /** The same for the same value in any file, however it is wrapped or indented. */
  fingerprint: string;
}

const fingerprintOf = (value: string): string => sha256(value.replace(/\\[nr]|\s/g, '')).slice(0, 16);

/** The secrets in `text`, in order. `path` tells program text from configuration. */
export async function findSecrets(text: string, path?: string): Promise<Secret[]> {
  const spans = merged([...(await findTokens(text)), ...matchRules(text, contextRules(path))]);
  let line = 1;
  let counted = 0;
  return spans.map((span) => {
    line += text.slice(counted, span.start).match(/\r\n?|\n/g)?.length ?? 0;
    counted = span.start;
    return { ...span, line, fingerprint: fingerprintOf(text.slice(span.start, span.end)) };
  });
}
