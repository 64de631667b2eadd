import { ignoreError } from '../../shared/errors.ts';
import { splitLines } from '../../shared/text.ts';
import { underNames } from '../collections.ts';
import { emitReadsOrStdin, entryForArg, filesUnder, isFolderArg, peekContent } from '../file-effects.ts';
import { asLines, NUL_PLACEHOLDER } from '../lazy-text.ts';
import type { ParsedArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler, UNKNOWN } from '../program-call.ts';
import { MAX_PATTERN_LENGTH, patternToRegExp } from '../shell-pattern.ts';

const GREP_WITH_VALUE = `-e --regexp -f --file -m --max-count -A -B -C --after-context --before-context --context
  --include --exclude --exclude-dir`;
const RIPGREP_WITH_VALUE = `${GREP_WITH_VALUE} -g --glob --iglob -t --type -T --type-not -r --replace -j -M --max-depth --sort`;
const LISTS_FILES = '-l --files-with-matches';
const PLAIN_FILTER = /^-([EFiwxve]|-invert-match|-ignore-case)$/;
/** With `-o`, only a pattern like this can match past a variable's name and so print its value. */
const OPEN_ENDED = /(?:\.|\\[Sw]|\[\^[^\]]*\])\\?[*+{]/;
const MAX_SEARCHED = 3000;
const MAX_LINE = 1000;
const TYPE_EXTENSIONS = new Map(Object.entries({ rust: 'rs', ruby: 'rb', python: 'py', markdown: 'md' }));

const isRipgrep = ({ name }: ProgramCall) => name === 'rg' || name === 'ag';

/** Translates grep patterns to a regular expression. Undefined if JavaScript might match differently, or too slowly. */
export function compilePatterns(
  patterns: string[],
  { fixed = false, extended = false, flags = '', around = ['', ''] },
) {
  const toExtended = (pattern: string) =>
    pattern.replace(/(\\?)([(){}|+?])|\\./gs, (all, slash, char) => (!char ? all : slash ? char : `\\${char}`));
  const translate = (pattern: string) =>
    fixed ? pattern.replace(/[^\w\s]/g, '\\$&') : extended ? pattern : toExtended(pattern);
  const alternatives = patterns.map(translate).join('|');
  const source = fixed ? alternatives : alternatives.replace(/\\[<>]/g, '\\b');
  if (source.length > MAX_PATTERN_LENGTH) return undefined;
  if (!isKnown(source) || /\)[*+{]|\[:/.test(source) || source.split(/(?<!\\)[*+]/).length > 3) return undefined;
  return ignoreError(() => new RegExp(`${around[0]}(?:${source})${around[1]}`, flags));
}

function lineMatcher(call: ProgramCall, options: ParsedArgs, patterns: string[]) {
  const word = options.has('-w --word-regexp') ? '\\b' : '';
  const regex = compilePatterns(patterns, {
    fixed: options.has('-F --fixed-strings') || call.name === 'fgrep',
    extended: options.has('-E -P --extended-regexp --perl-regexp') || call.name === 'egrep' || isRipgrep(call),
    flags: options.has('-i --ignore-case') ? 'i' : '',
    around: options.has('-x --line-regexp') ? ['^', '$'] : [word, word],
  });
  if (!regex || options.has('-f --file')) return undefined;
  return (line: string) => regex.test(line.slice(0, MAX_LINE)) !== options.has('-v --invert-match');
}

const recurses = (call: ProgramCall, options: ParsedArgs) =>
  isRipgrep(call) || options.has('-r -R --recursive --dereference-recursive');

/** How often ripgrep's `-u` is given: once searches ignored files, and twice hidden files too. */
const unrestrictedLevel = ({ entries }: ParsedArgs) =>
  entries.filter(([name]) => ['-u', '--unrestricted'].includes(name)).length;

/** Whether the search opens a file that it finds in a folder. */
function fileFilter(call: ProgramCall, options: ParsedArgs): (file: string) => boolean {
  const globs = options.values('-g --glob --iglob');
  const types = options.values('-t --type').map((type) => `*.${TYPE_EXTENSIONS.get(type) ?? type}`);
  const negated = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const matching = (patterns: string[]) => {
    const extglobs = patterns.map((glob) => glob.replace(/\{(.*)\}/, (_, list) => `@(${list.replaceAll(',', '|')})`));
    const tests = extglobs.map((pattern) => patternToRegExp(`?(*/)${pattern.replace(/^\*\*\/|\/$/g, '')}?(/*)`));
    return (file: string) => tests.some((test) => test?.test(file));
  };
  const wanted = [...options.values('--include'), ...types, ...globs.filter((glob) => !glob.startsWith('!'))];
  const seesHidden = options.has('--hidden -.') || unrestrictedLevel(options) > 1;
  const skipped = isRipgrep(call) ? ['node_modules', ...(seesHidden ? [] : ['.[!./]*'])] : [];
  const isWanted = matching(wanted);
  const isSkipped = matching([...options.values('--exclude --exclude-dir'), ...negated, ...skipped]);
  return (file) => (!wanted.length || isWanted(file)) && !isSkipped(file);
}

const candidates = (call: ProgramCall, options: ParsedArgs, words: string[]): string[] =>
  (words.length ? words : ['.'])
    .flatMap((word) => (recurses(call, options) || !isFolderArg(call, word) ? filesUnder(call, word) : []))
    .filter(fileFilter(call, options));

async function searchFolders(call: ProgramCall, options: ParsedArgs, words: string[], test: (line: string) => boolean) {
  // Key files are usually git-ignored, and ripgrep skips ignored files.
  const skipsIgnored = isRipgrep(call) && !unrestrictedLevel(options) && !options.has('--no-ignore --no-ignore-vcs');
  if (skipsIgnored || !recurses(call, options)) return;
  const around = (side: string) => Number(options.value(`${side} -C --context`) ?? 0);
  const [after, before] = [around('-A --after-context'), around('-B --before-context')];
  const shows = (lines: string[]) =>
    lines.filter((_, at) => lines.slice(Math.max(0, at - after), at + before + 1).some(test));
  const { emitKeyFileReads } = await import('./grep-key-files.ts');
  for (const word of words.length ? words : ['.']) {
    await emitKeyFileReads(call, word, { opens: fileFilter(call, options), shows });
  }
}

const grep: ProgramHandler = async (call) => {
  const options = call.options({ withValue: isRipgrep(call) ? RIPGREP_WITH_VALUE : GREP_WITH_VALUE });
  const words = [...options.operands];
  const patterns = options.has('-e --regexp -f --file --files') ? options.values('-e --regexp') : words.splice(0, 1);
  const test = lineMatcher(call, options, patterns);
  if (options.has(`${LISTS_FILES} -L --files-without-match -q --quiet --silent -c --count --files`)) {
    call.hideInput();
    if (!options.has(`${LISTS_FILES} --files`) || !test) return;
    return call.print(async () => {
      const files = candidates(call, options, words);
      const found = new Set(files.length > MAX_SEARCHED || call.disk.hitListingLimit ? [UNKNOWN] : []);
      for (const file of files.slice(0, MAX_SEARCHED)) {
        const text = await peekContent(call, file)();
        // A file that this command line wrote with unknown content is assumed to match.
        if (text === undefined) found.add(entryForArg(call, file)?.diskPath ? UNKNOWN : file);
        else if (splitLines(text).some(test)) found.add(file);
      }
      return asLines([...found], options.has('-Z -0 --null') ? NUL_PLACEHOLDER : '\n');
    });
  }
  const input = emitReadsOrStdin(call, words);
  const showsValues = !options.has('-o --only-matching') || patterns.some((pattern) => OPEN_ENDED.test(pattern));
  if (test && showsValues) await searchFolders(call, options, words, test);
  if (!test || words.length > 1 || !options.entries.every(([name]) => PLAIN_FILTER.test(name))) return;
  const mayMatch = (line: string) => !isKnown(line) || test(line);
  call.print(async () => asLines(splitLines((await input()) ?? UNKNOWN).filter(mayMatch)));
};

export const GREP_PROGRAMS: Record<string, ProgramHandler> = underNames('grep egrep fgrep zgrep rg ag', grep);
