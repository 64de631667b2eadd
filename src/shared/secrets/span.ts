/** A stretch of text that holds a secret, as offsets. */
export interface SecretSpan {
  kind: string;
  start: number;
  end: number;
}

export interface PatternRule {
  kind: string;
  /** Global and bounded. The secret is the last group that matched, and it ends the match. */
  pattern: RegExp;
  /** Every match holds one of these. Text with none spares compiling and running the pattern. */
  keywords?: readonly string[];
  accept?(value: string, match: RegExpExecArray): boolean;
}

export function matchRules(text: string, rules: readonly PatternRule[]): SecretSpan[] {
  const spans: SecretSpan[] = [];
  for (const { kind, pattern, keywords: clues, accept } of rules) {
    if (clues && !clues.some((clue) => text.includes(clue))) continue;
    for (const match of text.matchAll(pattern)) {
      const value = match.findLast((group) => group !== undefined) ?? '';
      const end = match.index + match[0].length;
      if (accept?.(value, match) ?? true) spans.push({ kind, start: end - value.length, end });
    }
  }
  return spans;
}

/** In order of position. Spans that overlap become one, of the kind that starts first or else was listed first. */
export function mergeSpans(spans: readonly SecretSpan[]): SecretSpan[] {
  const apart: SecretSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else apart.push({ ...span });
  }
  return apart;
}
