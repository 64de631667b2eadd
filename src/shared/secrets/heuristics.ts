// Distinguishes values that could be real credentials from placeholders, references and hashes.

const FILLER = /example|placeholder|redacted|changeme|dummy|sample|your[_-]|x{6}|(.)\1{7}|abcdefgh|12345678|\.{3}|…/i;
const REFERENCE = /^[$%:#@]\(?[A-Za-z_][\w.:]*\)?%?$|\$\{|\$\(|\{\{|^[{<[].*[}>\]]$|#\{|%\(|<%/;
const HASH = /^(?:\$\w{1,13}\$|(?:sha\d+|md5|pbkdf2\w*|scrypt)[-:$]|ENC[[(]|0x[0-9a-f]{40}$)/i;
/** Words, numbers, and runs of capitals. */
const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/** From the OAuth RFCs, and copied from there into much documentation. */
const DOCUMENTED = new Set(['2YotnFZFEjr1zCsicMWpAA', 'tGzv3JOkF0XG5Qx2TlKWIA', 'ad180jjd733klru7']);

export const isPlaceholder = (value: string): boolean => FILLER.test(value) || DOCUMENTED.has(value);

export const isLiteralValue = (value: string): boolean =>
  !isPlaceholder(value) && !REFERENCE.test(value) && !HASH.test(value);

/** Random text switches between lower case, capitals and digits every two or three characters. Names and words do not. */
export function looksRandom(value: string): boolean {
  const pieces = value.match(PIECES) ?? [];
  const joins = pieces.length - (value.match(/[A-Za-z0-9]+/g)?.length ?? 0);
  return joins >= 4 && pieces.join('').length / pieces.length < 3.3 && new Set(value).size >= 9;
}
