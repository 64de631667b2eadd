// Rules for secrets that have no format of their own, and are recognised by the text around them.
import { assignedValue } from './assignments.ts';
import { hasManyJoins, isLiteralValue, looksRandom } from './heuristics.ts';
import type { PatternRule } from './span.ts';

/** A pattern for the end of a variable name that holds a secret. */
export const SECRET_NAME =
  'secret|token|pass(?:word|wd|phrase)|[_-](?:pass|pwd)|credentials?|key_base|' +
  '(?:api|access|account|secret|private|auth|signing|encryption|master)[_-]?key';

export const ASSIGNED_SECRET = 'secret in an assignment';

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
const HARMLESS_NAME =
  /(?:page|next|continuation|sync|cancel|csrf|xsrf|authenticity|idempotency|public_?key|publishable)[_-]?$/i;
/** With a UUID for its value, such a token only tells one request or version from another. */
const REQUEST_ID_NAME = /(?:client|request|lock|change|update|action)[_-]?$/i;
const UUID = /^[\da-f]{7,8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** In an ARN, `secret:` comes before a secret's name. */
const ARN_ACCOUNT = /:\d{12}:$/;
const PUBLIC_VALUE =
  /^(?:pk[_.]|phc_|sb_publishable_|pub(?:key-)?[0-9a-f]{32}$|(?:live|test)_pub_|FLWPUBK|NRJS-|sk_test_|eyJ|[a-z]+:\/\/|[.~]{0,2}\/.*\.)/;
const EXAMPLE_PASSWORD = /pass|pwd|p(?:@|%40)ss|secret|token|test|admin|hunter2|oauth/i;

/** What may follow a complete value. Any other character makes it part of an expression, a path or a longer text. */
const VALUE_END = /^(?:$|[\s;,&"'`\\}]|<\/|\]\]>)/;

function isAssignedSecret(value: string, { 0: whole, input, index }: RegExpExecArray): boolean {
  if (!VALUE_END.test(input.slice(index + whole.length, index + whole.length + 3))) return false;
  const before = input.slice(Math.max(0, index - 14), index);
  if (PUBLIC_VALUE.test(value) || HARMLESS_NAME.test(before) || ARN_ACCOUNT.test(before)) return false;
  if (/^token/i.test(whole) && REQUEST_ID_NAME.test(before) && UUID.test(value)) return false;
  return isLiteralValue(value) && looksRandom(value);
}

/** Accepts a random value, or one that a person might choose: eight or more characters, with letters and digits. */
function isUrlPassword(value: string): boolean {
  // The digits of an escape, or of a port in a list of hosts, were not chosen for a password.
  const hasDigit = /\d/.test(value.replace(/%[\da-f]{2}|^\d+,/gi, ''));
  const looksChosen = value.length >= 8 && hasDigit && /[a-z]/i.test(value) && !EXAMPLE_PASSWORD.test(value);
  return isLiteralValue(value) && !value.includes('\\') && (looksChosen || looksRandom(value));
}

const ANY_NAME = new RegExp(SECRET_NAME, 'gi');
/** Covers the longest way from a name to its value, and enough of the value. */
const VALUE_DISTANCE = 400;
/** With more names than this, looking after each would cost more than the compiling that it saves. */
const MAX_NAMES = 30;

/** An assignment's pattern takes milliseconds to compile, and in most texts nothing like a secret follows a name. */
function mayAssignSecret(text: string): boolean {
  let names = 0;
  for (const { 0: name, index } of text.matchAll(ANY_NAME)) {
    const words = text.slice(index + name.length, index + VALUE_DISTANCE).match(/[^\s"'`\\]{12,}/g);
    if (++names > MAX_NAMES || words?.some(hasManyJoins)) return true;
  }
  return false;
}

const assignment = (allowsBare: boolean): PatternRule => ({
  kind: ASSIGNED_SECRET,
  mayMatch: mayAssignSecret,
  pattern: new RegExp(`(?:${SECRET_NAME})(?![a-z])(?:${assignedValue(allowsBare)})`, 'gi'),
  accept: isAssignedSecret,
});

/** The rules for assignments in any text but source code. In XML, a value can come before its name. */
export const ASSIGNMENT_RULES: PatternRule[] = [
  assignment(true),
  {
    kind: ASSIGNED_SECRET,
    keywords: [' value="'],
    pattern: new RegExp(String.raw` value="([^\s"]{12,512})(?=" (?:key|name)="[\w.:-]{0,80}(?:${SECRET_NAME})")`, 'gi'),
    accept: isAssignedSecret,
  },
];

const COMMON_RULES: PatternRule[] = [
  PRIVATE_KEY_RULE,
  { ...URL_PASSWORD_RULE, accept: isUrlPassword },
  { kind: 'bearer token', keywords: ['Bearer '], pattern: /Bearer ([\w.~+/=-]{20,512})/g, accept: isAssignedSecret },
];

const SOURCE_CODE_RULES = [...COMMON_RULES, assignment(false)];
const OTHER_TEXT_RULES = [...COMMON_RULES, ...ASSIGNMENT_RULES];

/** In these languages, a value without quotes is a variable, not a secret. */
const SOURCE_CODE_PATH = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|cs|rb|php|swift|c|h|cpp|map)$/i;

export const contextRules = (path = ''): PatternRule[] =>
  SOURCE_CODE_PATH.test(path) ? SOURCE_CODE_RULES : OTHER_TEXT_RULES;
