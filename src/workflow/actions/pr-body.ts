const BEGIN = '<!-- strut:begin -->';
const END = '<!-- strut:end -->';
/** GitHub's limit. */
const MAX_BODY = 65_536;
const TRUNCATION_NOTE = '\n\nThe rest is left out for length. `strut spec trace` prints the whole matrix.';

/** Puts `report` between strut's markers in a pull request's body, and keeps what people wrote outside them. */
export function mergePrBody(report: string, body = ''): string {
  const start = body.indexOf(BEGIN);
  const end = body.indexOf(END, start);
  const isMarked = start >= 0 && end >= 0;
  const before = isMarked ? body.slice(0, start) : body.replaceAll(BEGIN, '') && `${body.replaceAll(BEGIN, '')}\n\n`;
  const bodyWith = (text: string) =>
    `${before}${BEGIN}\n${text}\n${END}${isMarked ? body.slice(end + END.length) : ''}`;
  if (bodyWith(report).length <= MAX_BODY) return bodyWith(report);
  const room = MAX_BODY - bodyWith(TRUNCATION_NOTE).length;
  return bodyWith(report.slice(0, Math.max(0, report.lastIndexOf('\n', room))) + TRUNCATION_NOTE);
}
