// Rules for secrets that have no format of their own, and are recognised by the text around them.
import { isLiteralValue, looksRandom } from './heuristics.ts';
import type { PatternRule } from './span.ts';

/** A pattern for the end of a variable name that holds a secret. */
export const SECRET_NAME =
  'secret|token|pass(?:word|wd|phrase)|[_-](?:pass|pwd)|credentials?|key_base|' +
  '(?:api|access|account|secret|private|auth|signing|encryption|master)[_-]?key';

/** `=`, `:`, `:=` or `=>`, after any closing quote or type. Outside UTF-8, a no-break space is read as U+FFFD. */
export const ASSIGNMENT_OPERATOR = String.raw`\\?["'\]]{0,2}[ \t\xa0\ufffd]{0,40}(?::[ \t\xa0\ufffd]?&?\w{1,10}[ \t\xa0\ufffd]?=|:=|=>|[:=])[ \t\xa0\ufffd]{0,40}`;

export const URL_PASSWORD_RULE: PatternRule = {
  kind: 'password in a URL',
  keywords: ['://'],
  pattern: /:\/\/[^\s:/"'`]{0,100}:([^\s/"'`]{1,256})(?=@[\w[$<{])/g,
};

export const PRIVATE_KEY_RULE: PatternRule = {
  kind: 'private key',
  keywords: ['-----BEGIN '],
  pattern: /-----BEGIN [A-Z0-9 ]{0,12}PRIVATE KEY(?: BLOCK)?-----((?:(?!-----)[\w\s+/=\\"'`,;:.#*>()-]){64,16000})/g,
  accept: (body) => /[A-Za-z0-9+/]{60}/.test(body.slice(0, 400)) && looksRandom(body),
};

/** Names of tokens that are public, or that are only pagination cursors. */
const HARMLESS_NAME = /(?:page|next|continuation|sync|cancel|csrf|xsrf|idempotency|public_?key|publishable)[_-]?$/i;
const PUBLIC_VALUE = /^(?:pk[_.]|phc_|sk_test_|eyJ|[a-z]+:\/\/|[.~]{0,2}\/.*\.)/;
const EXAMPLE_PASSWORD = /pass|pwd|p(?:@|%40)ss|secret|token|test|admin|hunter2|oauth/i;

/** What may follow a complete value. Any other character makes it part of an expression, a path or a longer text. */
const VALUE_END = /^$|[\s;,&"'`\\]/;

function isAssignedSecret(value: string, { 0: whole, input, index }: RegExpExecArray): boolean {
  if (!VALUE_END.test(input.charAt(index + whole.length))) return false;
  if (PUBLIC_VALUE.test(value) || HARMLESS_NAME.test(input.slice(Math.max(0, index - 14), index))) return false;
  return isLiteralValue(value) && looksRandom(value);
}

/** Accepts a random value, or one that a person might choose: eight or more characters, with letters and digits. */
function isUrlPassword(value: string): boolean {
  const looksChosen = value.length >= 8 && /\d/.test(value) && /[a-z]/i.test(value) && !EXAMPLE_PASSWORD.test(value);
  return isLiteralValue(value) && !value.includes('\\') && (looksChosen || looksRandom(value));
}

const quoted = String.raw`\\?["'\x60]([^\s"'\x60\\]{12,512})(?=\\?["'\x60])`;
const bare = String.raw`([\w+/~!@#%^*-][\w+/=~!@#$%^*-]{11,511})`;

const assignment = (value: string): PatternRule => ({
  kind: 'secret in an assignment',
  pattern: new RegExp(`(?:${SECRET_NAME})${ASSIGNMENT_OPERATOR}(?:${value})`, 'gi'),
  accept: isAssignedSecret,
});

const COMMON_RULES: PatternRule[] = [
  PRIVATE_KEY_RULE,
  { ...URL_PASSWORD_RULE, accept: isUrlPassword },
  { kind: 'bearer token', keywords: ['Bearer '], pattern: /Bearer ([\w.~+/=-]{20,512})/g, accept: isAssignedSecret },
];

const SOURCE_CODE_RULES = [...COMMON_RULES, assignment(quoted)];
const OTHER_TEXT_RULES = [...COMMON_RULES, assignment(`${quoted}|${bare}`)];

/** In these languages, a value without quotes is a variable, not a secret. */
const SOURCE_CODE_PATH = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|cs|rb|php|swift|c|h|cpp|map)$/i;

export const contextRules = (path = ''): PatternRule[] =>
  SOURCE_CODE_PATH.test(path) ? SOURCE_CODE_RULES : OTHER_TEXT_RULES;
