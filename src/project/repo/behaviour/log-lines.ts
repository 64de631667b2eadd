// Finds the statements that only print or log.
import { matchAt, SourceText } from '../tests/source-text.ts';

const LEVEL =
  '(?:[lL]og|[dD]ebug|[iI]nfo(?:rmation)?|[wW]arn(?:ing)?|[eE]rror|[tT]race|exception|fine|Print|Log[A-Z][a-z]+)(?:f|ln|w)?';
const LOGGER = String.raw`(?:[$@]?\w+(?:\.|->))?[$@]?_?(?:[lL]og(?:ger|ging)?|LOG(?:GER)?|slog|tracing)(?:\.|::|->)${LEVEL}!?`;
const PRINTERS =
  String.raw`console\.(?:log|debug|info|warn|error|trace|dir|table|time\w*) p?print pprint\.pprint println printf e?print(?:ln)?! (?:dbg|debug|trace|info|warn)!
  fmt\.Print(?:f|ln)? fmt\.Fprint(?:f|ln)?(?=\(os\.Stderr) fprintf(?=\(stderr) System\.(?:out|err)\.print(?:f|ln)? (?:Console(?:\.Error)?|Debug)\.Write(?:Line)?
  process\.stderr\.write var_dump print_r error_log debugPrint NSLog IO\.(?:puts|inspect)`.split(/\s+/);

/** The start of a call that logs, up to its parenthesis. */
const CALL = new RegExp(String.raw`(?:${LOGGER}|${PRINTERS.join('|')}) ?(?=\()`, 'y');
/** Statements that log, or only prepare for it, and that need no parentheses. */
const BARE: [extensions: RegExp, statement: RegExp][] = [
  [/^(?:rb|exs?)$/, new RegExp(`(?:puts|pp?|warn|IO\\.puts|${LOGGER}) [^=\\n][^\\n]*`, 'y')],
  [/^(?:sh|bash|zsh)$/, /(?:echo|printf) [^\n;|&<>`(]*>&2 *$|set [-+]x *$/my],
  [/^(?:cc|cpp|cxx|hh?|hpp)$/, /(?:std::)?c(?:out|err|log) *<<[^;]*;/y],
  [
    /^py$/,
    /(?:import (?:sys|logging|pprint)|from pprint import pprint|_?(?:log|logger) = logging\.getLogger\([\w"]*\)) *$/my,
  ],
];
const IF = /if *(?=\()/y;
const START = /(?<=^|[{;])[ \t]*(?=[^\s{}])/gm;
const END = / *(?:;|$|(?=\}))/my;

/** Functions that only read, convert or describe a value. */
const READS =
  /^(?:(?:get|is|has|to|as)(?:[A-Z_]\w*)?|[sS]tring(?:ify)?|str|repr|len|size|length|count|type(?:of)?|list|dict|sorted|vars|dir|id|keys|values|entries|items|join|slice|map|filter|find|format|Sprintf|inspect|dumps|now|time|Date|Error|Number|round|c_str)$/;
const KEYWORD_ARGUMENT = /\b(?:end|sep|flush|indent|exc_info|extra)=|\bfile=sys\.std(?:err|out)/g;

/** Whether the arguments change nothing: no assignment, and no call that might do more than read. */
function onlyReads({ shape, code }: SourceText, start: number, end: number): boolean {
  const interpolated = code.slice(start, end).match(/\{[^{}]*\}/g) ?? [];
  const expressions = [shape.slice(start, end), ...interpolated].join(' ').replace(KEYWORD_ARGUMENT, '');
  if (
    /[^=!<>]=[^=>}]|\+\+|--|<-|;(?! *$)|\b(?:await|yield|delete|function)\b|\.(?:save|destroy|pop|shift|\w+!)/.test(
      expressions,
    )
  )
    return false;
  return [...expressions.matchAll(/([\w$]+|[)\]])\(/g)].every(([, name = '']) => READS.test(name));
}

/** Where the statement that begins here ends, if it only logs. */
function endOfLogStatement(source: SourceText, start: number): number | undefined {
  const { shape, extension } = source;
  const keyword = matchAt(IF, shape, start)?.[0];
  if (keyword) {
    const closed = source.after(start + keyword.length);
    const end = onlyReads(source, start + keyword.length, closed)
      ? endOfLogStatement(source, source.skipSpace(closed))
      : undefined;
    return end && !shape.startsWith('else', source.skipSpace(end)) ? end : undefined;
  }
  const callee = matchAt(CALL, shape, start)?.[0];
  if (callee) {
    const closed = source.after(start + callee.length);
    const rest = matchAt(END, shape, closed)?.[0];
    return rest !== undefined && onlyReads(source, start + callee.length, closed) ? closed + rest.length : undefined;
  }
  const pattern = BARE.find(([extensions]) => extensions.test(extension))?.[1];
  const statement = pattern && matchAt(pattern, shape, start)?.[0];
  if (!statement) return undefined;
  return extension === 'py' || onlyReads(source, start, start + statement.length)
    ? start + statement.length
    : undefined;
}

/** Go does not compile with an import that nothing uses, so these come and go with the lines that log. */
const GO_IMPORT = /^(?:import)?[ \t]*"(?:fmt|log|log\/slog|os)"[ \t]*$/gm;

export function withoutLogLines(path: string, text: string): string {
  const source = SourceText.of(path, text);
  if (!source) return text;
  let [kept, done] = ['', 0];
  for (const { 0: indent, index } of source.shape.matchAll(START)) {
    const end = index < done ? undefined : endOfLogStatement(source, index + indent.length);
    if (end === undefined) continue;
    kept += source.text.slice(done, index);
    done = end;
  }
  kept += source.text.slice(done);
  return source.extension === 'go' ? kept.replace(GO_IMPORT, '') : kept;
}
