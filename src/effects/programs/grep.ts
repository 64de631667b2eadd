import { splitLines } from '../../shared/text.ts';
import { type ParsedArgs, parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler, UNKNOWN } from '../program-call.ts';
import { MAX_PATTERN_LENGTH, patternToRegExp } from '../shell-pattern.ts';
import { emitReadsOrStdin, entryForArg, filesUnder, isFolderArg, peekContent, underNames } from './file-effects.ts';
import { asLines, NUL_PLACEHOLDER } from './output-programs.ts';

const VALUED = `-e --regexp -f --file -m --max-count -A -B -C --after-context --before-context --context
  --include --exclude --exclude-dir`;
const RIPGREP_VALUED = `${VALUED} -g --glob --iglob -t --type -T --type-not -r --replace -j -M --max-depth --sort`;
const LISTS = '-l --files-with-matches';
const PLAIN_FILTER = /^-([EFiwxve]|-invert-match|-ignore-case)$/;
/** With `-o`, only such a pattern runs on from a name to its value. */
const OPEN_ENDED = /(?:\.|\\[Sw]|\[\^[^\]]*\])\\?[*+{]/;
const MAX_SEARCHED = 3000;
const MAX_LINE = 1000;
const TYPE_EXTENSIONS = new Map(Object.entries({ rust: 'rs', ruby: 'rb', python: 'py', markdown: 'md' }));

const isRipgrep = ({ name }: ProgramCall) => name === 'rg' || name === 'ag';

/** The search as a test of one line. Undefined where JavaScript might read it otherwise, or take too long. */
function lineTest(patterns: string[], { fixed = false, extended = false, flags = '', around = ['', ''] }) {
  const source = patterns
    .map((pattern) => {
      if (fixed) return pattern.replace(/[^\w\s]/g, '\\$&');
      return extended
        ? pattern
        : pattern.replace(/(\\?)([(){}|+?])|\\./gs, (all, slash, char) => (!char ? all : slash ? char : `\\${char}`));
    })
    .join('|')
    .replace(/\\[<>]/g, fixed ? '$&' : '\\b');
  if (source.length > MAX_PATTERN_LENGTH) return undefined;
  if (!isKnown(source) || /\)[*+{]|\[:/.test(source) || source.split(/(?<!\\)[*+]/).length > 3) return undefined;
  try {
    const regex = new RegExp(`${around[0]}(?:${source})${around[1]}`, flags);
    return (line: string) => regex.test(line.slice(0, MAX_LINE));
  } catch {
    return undefined;
  }
}

function testOf(call: ProgramCall, options: ParsedArgs, patterns: string[]) {
  const word = options.has('-w --word-regexp') ? '\\b' : '';
  const test = lineTest(patterns, {
    fixed: options.has('-F --fixed-strings') || call.name === 'fgrep',
    extended: options.has('-E -P --extended-regexp --perl-regexp') || call.name === 'egrep' || isRipgrep(call),
    flags: options.has('-i --ignore-case') ? 'i' : '',
    around: options.has('-x --line-regexp') ? ['^', '$'] : [word, word],
  });
  if (!test || options.has('-f --file')) return undefined;
  return (line: string) => test(line) !== options.has('-v --invert-match');
}

const recurses = (call: ProgramCall, options: ParsedArgs) =>
  isRipgrep(call) || options.has('-r -R --recursive --dereference-recursive');

const unrestrictions = ({ entries: given }: ParsedArgs) =>
  given.filter(([name]) => ['-u', '--unrestricted'].includes(name)).length;

/** Whether the search opens a file that it finds in a folder. */
function filterOf(call: ProgramCall, options: ParsedArgs): (file: string) => boolean {
  const globs = options.values('-g --glob --iglob');
  const types = options.values('-t --type').map((type) => `*.${TYPE_EXTENSIONS.get(type) ?? type}`);
  const negated = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const matching = (patterns: string[]) => {
    const spelled = patterns.map((pattern) =>
      pattern.replace(/\{(.*)\}/, (_, list) => `@(${list.replaceAll(',', '|')})`),
    );
    const tests = spelled.map((pattern) => patternToRegExp(`?(*/)${pattern.replace(/^\*\*\/|\/$/g, '')}?(/*)`));
    return (file: string) => tests.some((test) => test?.test(file));
  };
  const wanted = [...options.values('--include'), ...types, ...globs.filter((glob) => !glob.startsWith('!'))];
  const seesHidden = options.has('--hidden -.') || unrestrictions(options) > 1;
  const skipped = isRipgrep(call) ? ['node_modules', ...(seesHidden ? [] : ['.[!./]*'])] : [];
  const [isWanted, isSkipped] = [wanted, [...options.values('--exclude --exclude-dir'), ...negated, ...skipped]].map(
    matching,
  );
  return (file) => Boolean((!wanted.length || isWanted?.(file)) && !isSkipped?.(file));
}

const candidates = (call: ProgramCall, options: ParsedArgs, words: string[]): string[] =>
  (words.length ? words : ['.'])
    .flatMap((word) => (recurses(call, options) || !isFolderArg(call, word) ? filesUnder(call, word) : []))
    .filter(filterOf(call, options));

async function searchFolders(call: ProgramCall, options: ParsedArgs, words: string[], test: (line: string) => boolean) {
  // Key files are git-ignored as a rule, and ripgrep passes over those.
  const skipsIgnored = isRipgrep(call) && !unrestrictions(options) && !options.has('--no-ignore --no-ignore-vcs');
  if (skipsIgnored || !recurses(call, options)) return;
  const around = (side: string) => Number(options.value(`${side} -C --context`) ?? 0);
  const [after, before] = [around('-A --after-context'), around('-B --before-context')];
  const shows = (lines: string[]) =>
    lines.filter((_, at) => lines.slice(Math.max(0, at - after), at + before + 1).some(test));
  const { emitKeyFileReads } = await import('./grep-key-files.ts');
  for (const word of words.length ? words : ['.']) {
    await emitKeyFileReads(call, word, { opens: filterOf(call, options), shows });
  }
}

const grep: ProgramHandler = async (call) => {
  const options = parseProgramArgs(call.args, { valued: isRipgrep(call) ? RIPGREP_VALUED : VALUED });
  const words = [...options.operands];
  const patterns = options.has('-e --regexp -f --file --files') ? options.values('-e --regexp') : words.splice(0, 1);
  const test = testOf(call, options, patterns);
  if (options.has(`${LISTS} -L --files-without-match -q --quiet --silent -c --count --files`)) {
    call.hideInput();
    if (!options.has(`${LISTS} --files`) || !test) return;
    return call.print(async () => {
      const files = candidates(call, options, words);
      const found = new Set(files.length > MAX_SEARCHED || call.disk.hitListingLimit ? [UNKNOWN] : []);
      for (const file of files.slice(0, MAX_SEARCHED)) {
        const text = await peekContent(call, file)();
        // A file that the line has just changed may hold anything.
        if (text === undefined) found.add(entryForArg(call, file)?.origin ? UNKNOWN : file);
        else if (splitLines(text).some(test)) found.add(file);
      }
      return asLines([...found], options.has('-Z -0 --null') ? NUL_PLACEHOLDER : '\n');
    });
  }
  const input = emitReadsOrStdin(call, words);
  const showsValues = !options.has('-o --only-matching') || patterns.some((pattern) => OPEN_ENDED.test(pattern));
  if (test && showsValues) await searchFolders(call, options, words, test);
  if (!test || words.length > 1 || !options.entries.every(([name]) => PLAIN_FILTER.test(name))) return;
  call.print(async () =>
    asLines(splitLines((await input()) ?? UNKNOWN).filter((line) => !isKnown(line) || test(line))),
  );
};

export const GREP_PROGRAMS: Record<string, ProgramHandler> = underNames('grep egrep fgrep zgrep rg ag', grep);
