// What the usual filters leave of a text, as far as that tells a list of names from a list of values.

import { underNames } from '../../src/effects/collections.ts';
import type { RunEffect } from '../../src/effects/effect.ts';
import { parseProgramArgs } from '../../src/effects/parse-args.ts';
import { isKnown } from '../../src/effects/program-call.ts';
import { compilePatterns } from '../../src/effects/programs/grep.ts';
import { sedEdit } from '../../src/effects/programs/sed-script.ts';
import { ignoreError } from '../../src/shared/errors.ts';
import { getOwnProperty } from '../../src/shared/own-property.ts';
import { splitLines } from '../../src/shared/text.ts';

/** Gives the lines that are printed. Undefined if they cannot be told, so that any of the input may be. */
type Filter = (args: string[], lines: string[], name: string) => string[] | undefined;

const CLASSES = {
  alpha: 'A-Za-z',
  alnum: 'A-Za-z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  digit: '0-9',
  space: '\\s',
  blank: ' \\t',
};
const withoutClasses = (pattern: string) =>
  pattern.replace(/\[:(\w+):\]/g, (all, name) => getOwnProperty(CLASSES, name) ?? all);

/** A filter that finds nothing here was written for other text, and says nothing about what it would leave of that. */
const unlessEmpty = (lines: string[]) => (lines.some((line) => line.trim()) ? lines : undefined);

const cut: Filter = (args, lines) => {
  const options = parseProgramArgs(args, { withValue: '-d --delimiter -f --fields' });
  const delimiter = options.value('-d --delimiter') || '\t';
  if (options.value('-f --fields') !== '1' || options.has('--complement -z')) return undefined;
  const kept = options.has('-s --only-delimited') ? lines.filter((line) => line.includes(delimiter)) : lines;
  return kept.map((line) => line.split(delimiter)[0] ?? '');
};

const grep: Filter = (args, lines, name) => {
  const options = parseProgramArgs(args, { withValue: '-e --regexp -m --max-count' });
  if (options.has('-q --quiet --silent -c --count -l -L')) return [];
  if (options.entries.some(([option]) => !/^-(?:[EPFiovhHnNaesm]|-only-matching|-no-filename|-color)$/.test(option)))
    return undefined;
  const patterns = (options.has('-e') ? options.values('-e') : options.operands.slice(0, 1)).map(withoutClasses);
  const regex = compilePatterns(patterns, {
    fixed: options.has('-F'),
    extended: options.has('-E -P') || name !== 'grep',
    flags: options.has('-i') ? 'gi' : 'g',
  });
  if (!regex || patterns.some((pattern) => /\\[KQhA]/.test(pattern))) return undefined;
  if (!options.has('-o --only-matching'))
    return unlessEmpty(lines.filter((line) => line.search(regex) < 0 === options.has('-v')));
  const found = lines.flatMap((line) => line.match(regex) ?? []);
  return patterns.every((pattern) => /^\^(?:[\w()|?*+\\]|\[[\w-]+\]|\[\^#?=#?\])*=?$/.test(pattern))
    ? found
    : unlessEmpty(found);
};

const sed: Filter = (args, lines) => {
  const options = parseProgramArgs(args, { withValue: '-e --expression' });
  if (options.entries.some(([option]) => !/^-(?:[Ener]|-expression|-regexp-extended)$/.test(option))) return undefined;
  const script = withoutClasses(
    (options.has('-e --expression') ? options.values('-e --expression') : options.operands.slice(0, 1)).join('\n'),
  );
  // `-n` with a last `p` prints just the lines that the script changes.
  const edit = sedEdit(
    options.has('-n') ? script.replace(/(?<=\Wg?)p$/, '') : script,
    options.has('-E -r --regexp-extended'),
  );
  const edited = edit?.(lines.join('\n'));
  if (edited === undefined) return undefined;
  const before = new Set(options.has('-n') ? lines : []);
  return unlessEmpty(splitLines(edited).filter((line) => !before.has(line)));
};

/** One rule that prints the first field, with any text, lengths, and tests of the other fields. */
const AWK_RULE = /^\s*(?<condition>[^{}]*)\{\s*(?:if\s*\([^{};]*?\)\s*)?printf?\b(?<printed>[^{};]*);?\s*\}\s*$/;

const awk: Filter = (args, lines) => {
  const options = parseProgramArgs(args, { withValue: '-F -v', stopAtOperand: true });
  const [, begin, program = ''] =
    /^(?:\s*BEGIN\s*\{\s*FS\s*=\s*(?:OFS\s*=\s*)?"(.)";?\s*\})?(.*)$/s.exec(options.operands[0] ?? '') ?? [];
  const separator = begin ?? options.value('-F')?.replace(/^\[(.)\]$/, '$1') ?? ' ';
  const { condition = '', printed } = AWK_RULE.exec(program.replace(/"(?:[^"\\]|\\.)*"/g, '""'))?.groups ?? {};
  const rest = printed?.replace(/length\s*\(\$\d\)|\$\d\s*(?:[=!]=\s*""\s*)?\?/g, '');
  if (!rest?.includes('$1') || /[^\s\d,()?:<>=!"]/.test(rest.replace(/\$1\b|\bNR\b|\bFILENAME\b/g, '')))
    return undefined;
  if (separator.length > 1 || /[^=!<>]=[^=~]|getline|system|sub|;/.test(condition.replace(/\/[^/]*\//g, '')))
    return undefined;
  const tests = condition.includes('||') ? [] : condition.split('&&').map((part) => awkTest(part.trim(), separator));
  return lines.filter((line) => tests.every((test) => test(line))).map((line) => line.trim().split(separator)[0] ?? '');
};

/** A condition that is not simple is taken to hold. */
function awkTest(condition: string, separator: string): (line: string) => boolean {
  if (/^NF ?(?:> ?1|>= ?2)$/.test(condition)) return (line) => line.includes(separator);
  const [, negation, pattern] = /^(!?) ?\/([^/]+)\/$/.exec(condition) ?? [];
  const regex = pattern && compilePatterns([withoutClasses(pattern)], { extended: true });
  return (line) => !regex || regex.test(line) === !negation;
}

const PATH = String.raw`\.[\w."\[\]-]*`;
/** A query that gives keys, counts or a resource's metadata, whatever it then does with them. */
const NAMES_QUERY = new RegExp(
  String.raw`^(?:${PATH}\|)*(?:(?:keys(?:_unsorted)?(?:\[\])?|length|type|paths(?:\(scalars\))?|has\("[^"]*"\)|(?:map_values|map)\((?:keys|length|type|"[^"]*")\)|` +
    String.raw`to_entries(?:\[\]\|?\.key|\|map\(\.key\)|\|\.\[\]\|?\.key)|(?:${PATH})?\.(?:metadata\.(?:name|namespace|labels)|Name|ARN|VersionId|type|[Ee]xpir\w+))(?:\|[^$]*)?)$`,
);

const jq: Filter = (args) => {
  const query = args.find((arg) => !/^(?:-|e$|eval$)/.test(arg)) ?? '';
  return NAMES_QUERY.test(query.replace(/\s|\bfromjson\s*\|/g, '')) && !query.includes(',') ? [] : undefined;
};

const FILTERS: Record<string, Filter> = {
  cut,
  ...underNames('grep egrep rg', grep),
  ...underNames('sed gsed', sed),
  ...underNames('awk gawk mawk nawk', awk),
  ...underNames('jq yq', jq),
  ...underNames('cat sort uniq head tail', (_args, lines) => lines),
};

/** Longer text is not worth the time that a pattern could take on it. */
const MAX_LINE = 4000;

/** The lines that a program prints for this input, or more of them. Undefined if they cannot be told. */
export function filterLines({ name, argv }: RunEffect, lines: string[]): string[] | undefined {
  if (!argv.every(isKnown) || [...lines, ...argv].some(({ length }) => length > MAX_LINE)) return undefined;
  return ignoreError(() => getOwnProperty(FILTERS, name)?.(argv.slice(1), lines, name));
}
