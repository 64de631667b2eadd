// Finds tokens by their prefixes in one pass. A format's own pattern is compiled only when its prefix turns up.
import { getOrCompute, lazy } from '../lazy.ts';
import { entropyOf, isPlaceholder, isWords, looksRandom } from './heuristics.ts';
import type { SecretSpan } from './span.ts';
import { type TokenFormat, tokenFormats } from './token-formats.ts';

/** A token has this many of these characters in a row. Most short texts do not, which saves building the index. */
const LONG_RUN = /[\w+/=.-]{20}/;

/** The search looks for no more than the start of each prefix, which keeps its pattern small. */
const HEAD_LENGTH = 4;

const index = lazy(() => {
  const byHead = new Map<string, { prefix: string; format: TokenFormat; pattern(): RegExp }[]>();
  const heads = new Set<string>();
  for (const format of tokenFormats()) {
    const pattern = lazy(() => new RegExp(format.pattern, 'y'));
    for (const prefix of format.prefixes) {
      heads.add(prefix.slice(0, HEAD_LENGTH).replaceAll('.', '\\.'));
      getOrCompute(byHead, prefix.slice(0, 2), () => []).push({ prefix, format, pattern });
    }
  }
  return { byHead, anyHead: new RegExp(String.raw`(?:${[...heads].join('|')})(?=[\w+/=.:~-]{9})`, 'g') };
});

/** Matches after a letter or digit, unless that ends an escape such as `\n`, `%3D` or a colour code. */
const MID_WORD = /(?<=[A-Za-z0-9])(?<!\\[nrt]|%[0-9A-F]{2}|\[[\d;]{1,8}m)/y;

/** Matches where a long run of base64 goes on, after a `+`, a `/` or a line break. */
const MID_BASE64 = /(?<=[A-Za-z0-9+/]{40}[+/]|[A-Za-z0-9+/]{60}(?:\r?\n|\\n)[ \t]{0,16})|(?<=\+)/y;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

const REST_OF_WORD = /[A-Za-z0-9]{0,300}/y;
const NAME_DISTANCE = 80;

const followsName = (name: string, text: string, start: number) =>
  text
    .slice(Math.max(0, start - NAME_DISTANCE), start)
    .toLowerCase()
    .split('\n')
    .at(-1)
    ?.includes(name);

/** Whether a match is more likely a name in code, or a piece of base64, that happens to have a token's prefix. */
function isChance({ entropy }: TokenFormat, prefix: string, match: string, text: string, start: number): boolean {
  if (prefix.length < 3 && !looksRandom(match)) return true;
  // gitleaks' limits are close to the entropy of real tokens, and would lose some of them.
  if (entropy && entropyOf(match) < entropy - 0.3) return true;
  if (isWords(match.slice(prefix.length))) return true;
  return /^[A-Za-z0-9]{1,5}$/.test(prefix) && matchAt(MID_BASE64, text, start) !== undefined;
}

/** The token at `start`, if any, and where the search goes on. */
function tokenAt(text: string, start: number, eager: boolean): { span?: SecretSpan; next: number } {
  let next = start + 1;
  const isMidWord = matchAt(MID_WORD, text, start) !== undefined;
  if (isMidWord && !eager) return { next };
  for (const { prefix, format, pattern } of index().byHead.get(text.slice(start, start + 2)) ?? []) {
    if (!text.startsWith(prefix, start) || (isMidWord && prefix.length < 3)) continue;
    if (format.name && !followsName(format.name, text, start)) continue;
    const match = matchAt(pattern(), text, start);
    if (!match) continue;
    // Searching a long match again from each prefix inside it would take quadratic time.
    if (match.length > 200) next = start + match.length;
    const overrun = (format.endsWord && matchAt(REST_OF_WORD, text, start + match.length)?.length) || 0;
    // With a plain prefix, a longer word is no token even for masking.
    if ((overrun && !(eager && /.{2}[_-]/.test(prefix))) || (!eager && isPlaceholder(match))) continue;
    const length = eager ? match.length + overrun : (format.confirm?.(match) ?? match.length);
    if (length && !isChance(format, prefix, match, text, start))
      return { span: { kind: format.kind, start, end: start + length }, next: start + length };
  }
  return { next };
}

/** Finds tokens in known issuers' formats. `eager` also accepts placeholders, and tokens inside a longer word. */
export function findTokens(text: string, eager = false): SecretSpan[] {
  if (!LONG_RUN.test(text)) return [];
  const { anyHead } = index();
  const spans: SecretSpan[] = [];
  anyHead.lastIndex = 0;
  for (let head = anyHead.exec(text); head; head = anyHead.exec(text)) {
    const { span, next } = tokenAt(text, head.index, eager);
    if (span) spans.push(span);
    anyHead.lastIndex = next;
  }
  return spans;
}
