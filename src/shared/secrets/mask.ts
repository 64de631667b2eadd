import { ASSIGNMENT_OPERATOR, PRIVATE_KEY_RULE, SECRET_NAME, URL_PASSWORD_RULE } from './context-rules.ts';
import { findIgnoringNulPadding } from './nul-padding.ts';
import { findPasswords } from './passwords.ts';
import { matchRules, mergeSpans, type PatternRule, type SecretSpan } from './span.ts';
import { findTokens } from './tokens.ts';

export const MASK = '[masked]';

const VALUE = String.raw`(?:\\?"([^"\n]+)|'([^'\n]+)|\x60?([^\s"'\x60]+))`;

/** A mask that is not needed costs little, so these go by position alone, whatever the value looks like. */
const PLACES: [clues: string[], place: string][] = [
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
  ...PLACES.map(([keywords, place]) => ({ kind: 'credential', keywords, pattern: new RegExp(place, 'gi') })),
];

const NAMES_SECRET = new RegExp(`(?:${SECRET_NAME}|authorization|cookie)$`, 'i');

/** Whether a field of this name holds a secret. */
export const isSecretFieldName = (name: string): boolean => NAMES_SECRET.test(name);

function hide(text: string, spans: readonly SecretSpan[]): string {
  let masked = '';
  let copied = 0;
  for (const { start, end } of mergeSpans(spans)) {
    masked += text.slice(copied, start) + MASK;
    copied = end;
  }
  return masked + text.slice(copied);
}

const credentialsIn = (text: string): Promise<SecretSpan[]> =>
  findIgnoringNulPadding(text, async (part) => [
    ...(await findTokens(part, true)),
    ...matchRules(part, RULES),
    ...findPasswords(part),
  ]);

/** Hides all that `findSecrets` finds, and whatever else stands where a credential would. Shorten text only afterwards. */
export const maskSecrets = async (text: string): Promise<string> => hide(text, await credentialsIn(text));

/** Masks a program's arguments, of which one can mark the next as a secret. */
export async function maskArguments(words: readonly string[]): Promise<string[]> {
  // Read as one line, each word must stay one word, and keep its length.
  const solid = words.map((word) => word.replace(/[\s;&|"'`\\]/g, '_'));
  const inLine = await credentialsIn(solid.join(' '));
  let next = 0;
  const masked = words.map(async (word) => {
    const from = next;
    next += word.length + 1;
    const own = inLine
      .filter(({ start }) => start >= from && start < from + word.length)
      .map(({ kind, start, end }) => ({ kind, start: start - from, end: Math.min(end - from, word.length) }));
    return hide(word, [...own, ...(await credentialsIn(word))]);
  });
  return Promise.all(masked);
}

/** Too short for a secret, or a UUID. Most ids and arguments are, which spares loading the scanner. */
const PLAIN = /^(?:.{0,15}|[\da-f-]+)$/s;

/** For text that is put to use, such as a name or JSON: hides only what `findSecrets` finds. */
export const maskDetectedSecrets = async (text: string): Promise<string> =>
  PLAIN.test(text) ? text : hide(text, await (await import('./scan.ts')).findSecrets(text));
