// Distinguishes values that could be real credentials from placeholders, references and hashes.

const FILLER = /example|placeholder|redacted|changeme|dummy|sample|your[_-]|x{6}|(.)\1{7}|abcdefgh|12345678|\.{3}|…/i;
const REFERENCE = /^[$%:#@]\(?[A-Za-z_][\w.:]*\)?%?$|\$\{|\$\(|\{\{|^[{<[].*[}>\]]$|#\{|%\(|<%/;
const HASH =
  /^(?:\$\w{1,13}\$|(?:sha\d+|md5|pbkdf2\w*|scrypt)[-:$]|\{(?:[bs]?crypt|s?sha|s?md5|argon2|pbkdf2|cipher)[\w@-]*\}|md5[0-9a-f]{32}$|ENC[[(]|0x[0-9a-f]{40}$)/i;
/** Words, numbers, and runs of capitals. */
const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/** From the OAuth RFCs, and copied from there into much documentation. */
const DOCUMENTED = new Set(['2YotnFZFEjr1zCsicMWpAA', 'tGzv3JOkF0XG5Qx2TlKWIA', 'ad180jjd733klru7']);

export const isPlaceholder = (value: string): boolean =>
  FILLER.test(value) || /a1b2c3d4|A1B2C3D4/.test(value) || DOCUMENTED.has(value);

export const isLiteralValue = (value: string): boolean =>
  !isPlaceholder(value) && !REFERENCE.test(value) && !HASH.test(value);

/** Whether a value switches between lower case, capitals and digits at least four times. */
export const hasManyJoins = (value: string): boolean =>
  (value.match(PIECES)?.length ?? 0) - (value.match(/[A-Za-z0-9]+/g)?.length ?? 0) >= 4;

/** Random text switches between lower case, capitals and digits every two or three characters. Names and words do not. */
export function looksRandom(value: string): boolean {
  const pieces = value.match(PIECES) ?? [];
  return hasManyJoins(value) && pieces.join('').length / pieces.length < 3.3 && new Set(value).size >= 9;
}

/** Whether nearly all of a value is made of words, as in `getUserName` or `page-title`. Random letters have few vowels. */
export function isWords(value: string): boolean {
  const words = (value.match(/[A-Z]?[a-z]{3,}/g) ?? []).join('');
  const vowels = words.replace(/[^aeiou]/gi, '');
  return words.length > 0.8 * value.replace(/[\W_]/g, '').length && vowels.length > 0.28 * words.length;
}

/** Shannon entropy, in bits per character. */
export function entropyOf(value: string): number {
  const counts = new Map<string, number>();
  for (const char of value) counts.set(char, (counts.get(char) ?? 0) + 1);
  return [...counts.values()].reduce((sum, count) => sum - (count / value.length) * Math.log2(count / value.length), 0);
}
