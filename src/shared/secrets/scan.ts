import { sha256 } from '../hash.ts';
import { contextRules } from './context-rules.ts';
import { blankFalseLineEnds, findIgnoringNulPadding, restoreNulPadding, withoutNuls } from './nul-padding.ts';
import { isPublicKey } from './public-keys.ts';
import { matchRules, mergeSpans, type SecretSpan } from './span.ts';
import { findTokens } from './tokens.ts';

/** The position of a secret. It never holds the value. */
export interface SecretMatch extends SecretSpan {
  /** From 1. */
  line: number;
  /** The same for the same value in any file, however it is wrapped or indented. */
  fingerprint: string;
}

export const fingerprintOf = (value: string): string =>
  sha256(withoutNuls(value).replace(/\\[nr]|\s/g, '')).slice(0, 16);

/** The long last part of a Slack app's token. It must be masked, but the fingerprints in policies leave it out. */
const SLACK_TAIL = /^-[A-Za-z0-9]{41,}/;

/** The secrets in a text, in order. `path` decides whether the text is read as source code or as configuration. */
export async function findSecrets(given: string, path?: string): Promise<SecretMatch[]> {
  const text = restoreNulPadding(given);
  const find = async (part: string) =>
    mergeSpans([...findTokens(part), ...matchRules(part, contextRules(path))]).filter(
      (span) => !isPublicKey(part, span),
    );
  const spans = mergeSpans(await findIgnoringNulPadding(text, find));
  const lines = spans.length ? blankFalseLineEnds(text) : '';
  let line = 1;
  let counted = 0;
  return spans.map((span) => {
    line += lines.slice(counted, span.start).match(/\r\n?|\n/g)?.length ?? 0;
    counted = span.start;
    const tail = span.kind === 'Slack token' ? SLACK_TAIL.exec(text.slice(span.end, span.end + 200))?.[0].length : 0;
    return { ...span, end: span.end + (tail ?? 0), line, fingerprint: fingerprintOf(text.slice(span.start, span.end)) };
  });
}
