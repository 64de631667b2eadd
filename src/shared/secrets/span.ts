/** The offsets of a secret in a text. */
export interface SecretSpan {
  kind: string;
  start: number;
  end: number;
}

export interface PatternRule {
  kind: string;
  /** Must have the `g` flag and bounded repeats. The secret is the last group that matched, and must end the match. */
  pattern: RegExp;
  /** Every match contains one of these. The pattern is not run on text that has none. */
  keywords?: readonly string[];
  /** A quick test that saves compiling and running the pattern. */
  mayMatch?(text: string): boolean;
  accept?(value: string, match: RegExpExecArray): boolean;
}

export function matchRules(text: string, rules: readonly PatternRule[]): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const { kind, pattern, keywords, mayMatch, accept } of rules) {
    if (keywords && !keywords.some((keyword) => text.includes(keyword))) continue;
    if (mayMatch && !mayMatch(text)) continue;
    for (const match of text.matchAll(pattern)) {
      const value = match.findLast((group) => group !== undefined) ?? '';
      const end = match.index + match[0].length;
      if (accept?.(value, match) ?? true) spans.push({ kind, start: end - value.length, end });
    }
  }
  return spans;
}

/** Sorts by position and merges overlapping spans. The kind is that of the span that starts first, or was listed first. */
export function mergeSpans(spans: readonly SecretSpan[]): SecretSpan[] {
  const merged: SecretSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  return merged;
}
