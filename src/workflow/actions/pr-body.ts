const BEGIN = '<!-- strut:begin -->';
const END = '<!-- strut:end -->';
/** GitHub's limit. */
const MAX_BODY = 65_536;
const CUT = '\n\nThe rest is left out for length. `strut spec trace` prints the whole matrix.';

/** A pull request's body with `report` as strut's part. What people have written around that part stays. */
export function mergePrBody(report: string, body = ''): string {
  const start = body.indexOf(BEGIN);
  const end = body.indexOf(END, start);
  const isMarked = start >= 0 && end >= 0;
  const before = isMarked ? body.slice(0, start) : body.replaceAll(BEGIN, '') && `${body.replaceAll(BEGIN, '')}\n\n`;
  const framed = (text: string) => `${before}${BEGIN}\n${text}\n${END}${isMarked ? body.slice(end + END.length) : ''}`;
  if (framed(report).length <= MAX_BODY) return framed(report);
  const room = MAX_BODY - framed(CUT).length;
  return framed(report.slice(0, Math.max(0, report.lastIndexOf('\n', room))) + CUT);
}
