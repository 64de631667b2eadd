import { ASSIGNMENT_OPERATOR } from './assignments.ts';
import { ASSIGNMENT_RULES, PRIVATE_KEY_RULE, SECRET_NAME, URL_PASSWORD_RULE } from './context-rules.ts';
import { findIgnoringNulPadding } from './nul-padding.ts';
import { findPasswords } from './passwords.ts';
import { matchRules, mergeSpans, type PatternRule, type SecretSpan } from './span.ts';
import { findTokens } from './tokens.ts';

export const MASK = '[masked]';

const VALUE = String.raw`(?:\\?"([^"\n]+)|'([^'\n]+)|\x60?([^\s"'\x60]+))`;

/** Masking too much costs little, so these patterns match by position alone, whatever the value looks like. */
const CREDENTIAL_POSITIONS: [keywords: string[], pattern: string][] = [
  [[':', '='], `(?:${SECRET_NAME}|_key|_auth|sshpass|[?&;](?:key|sig|signature|pwd))${ASSIGNMENT_OPERATOR}${VALUE}`],
  [
    ['--', '_'],
    String.raw`(?:--[\w-]{0,30}(?:${SECRET_NAME})|--pass|_(?:secret|token|password|key))[ \t]{1,40}(?!-)${VALUE}`,
  ],
  [[':', '='], String.raw`(?:authorization|cookie)${ASSIGNMENT_OPERATOR}\\?["']?([^\n"']+)`],
  [['r ', 'R '], String.raw`bearer ([\w.~+/=-]{8,512})`],
  [[':'], String.raw`[ \t](?:-u|--(?:proxy-)?user)[ \t=]?["']?[^\s:]{0,100}:(?!//)([^\s"']+)`],
  [["'"], String.raw`\b(?:identified (?:with \w+ )?by|password) (?:\\?['"]){1,3}([^'"\s][^'"\n]*)`],
  [['-cli', '6379'], String.raw`(?:^|["'\n])auth ([^\n"'|;&]+)`],
  [
    ['-stdin', 'sudo -', 'passwd'],
    String.raw`\b(?:echo|printf) +(?:-n +|["']?%s\S* +)?${VALUE}(?=["']? *\|[^|;&\n]{0,200}(?:-stdin|sudo -k?S|passwd))`,
  ],
];

const RULES: PatternRule[] = [
  { ...PRIVATE_KEY_RULE, accept: undefined },
  URL_PASSWORD_RULE,
  ...ASSIGNMENT_RULES,
  ...CREDENTIAL_POSITIONS.map(([keywords, pattern]) => ({
    kind: 'credential',
    keywords,
    pattern: new RegExp(pattern, 'gi'),
  })),
];

const NAMES_SECRET = new RegExp(`(?:${SECRET_NAME}|authorization|cookie)$`, 'i');

/** Whether a field of this name holds a secret. */
export const isSecretFieldName = (name: string): boolean => NAMES_SECRET.test(name);

/** The parts of a text before, between and after its secrets. */
export function rangesBetween(text: string, spans: readonly SecretSpan[]): [start: number, end: number][] {
  const merged = mergeSpans(spans);
  return [0, ...merged.map(({ end }) => end)].map((from, at) => [from, merged[at]?.start ?? text.length]);
}

export const maskSpans = (text: string, spans: readonly SecretSpan[]): string =>
  rangesBetween(text, spans)
    .map((range) => text.slice(...range))
    .join(MASK);

const credentialsIn = (text: string): Promise<SecretSpan[]> =>
  findIgnoringNulPadding(text, async (part) => [
    ...findTokens(part, true),
    ...matchRules(part, RULES),
    ...findPasswords(part),
  ]);

/** Masks what `findSecrets` finds, and any value in a credential's position. Mask before truncating, not after. */
export const maskSecrets = async (text: string): Promise<string> => maskSpans(text, await credentialsIn(text));

/** Masks a program's arguments, taking into account that one can mark the next as a secret. */
export async function maskArguments(words: readonly string[]): Promise<string[]> {
  // The words are scanned as one line, so separators within a word are replaced, without changing its length.
  const unbroken = words.map((word) => word.replace(/[\s;&|"'`\\]/g, '_'));
  const inLine = await credentialsIn(unbroken.join(' '));
  let next = 0;
  const masked = words.map(async (word) => {
    const from = next;
    next += word.length + 1;
    const spansInWord = inLine
      .filter(({ start }) => start >= from && start < from + word.length)
      .map(({ kind, start, end }) => ({ kind, start: start - from, end: Math.min(end - from, word.length) }));
    return maskSpans(word, [...spansInWord, ...(await credentialsIn(word))]);
  });
  return Promise.all(masked);
}

/** Too short for a secret, or a UUID. Most ids and arguments match, which saves loading the scanner. */
const NEVER_A_SECRET = /^(?:.{0,15}|[\da-f-]+)$/s;

/** Masks only what `findSecrets` finds. For text that must stay usable, such as a name or JSON. */
export const maskDetectedSecrets = async (text: string): Promise<string> =>
  NEVER_A_SECRET.test(text) ? text : maskSpans(text, await (await import('./scan.ts')).findSecrets(text));
