import { defineLibrary, type Language, type LibraryHandler } from '../language.ts';
import * as lib from '../library-handlers.ts';
import { addCallParentheses } from '../normalize-syntax.ts';
import { type QuoteSyntax, shellStyleQuotes } from '../tokenize.ts';
import { asKind, pathValue, valueText } from '../values.ts';

const shortInterpolation = /\$(?:\{\w+\}|\w+)/y;

const QUOTES: Record<string, Partial<QuoteSyntax>> = {
  q: { raw: true },
  qq: { shortInterpolation },
  qw: { form: 'words' },
  qx: { form: 'command', shortInterpolation },
  m: { form: 'pattern' },
  qr: { form: 'pattern' },
};

/** Perl's `open`: the mode is a separate argument, or a prefix of the path as in `">out.txt"`. */
const opens: LibraryHandler = ([, how, ...rest], evaluator) => {
  const [, mode = '', inline = ''] = /^\s*(\+?[<>]{0,2}|-\||\|-?)\s*(.*?)\s*$/s.exec(valueText(how)) ?? [];
  if (valueText(how).includes('|'))
    return lib.runsProcess(rest.length ? rest : [valueText(how).replace(/^\s*\||\|\s*$/g, '')], evaluator);
  const path = rest.length ? valueText(rest[0]) : inline;
  if (/^[&-]/.test(inline)) return;
  if (/[>+]/.test(mode)) evaluator.sink.write(path);
  else evaluator.sink.read(path);
};

const shifts: LibraryHandler = (_, evaluator) =>
  (asKind('list', evaluator.scope.get('@_')) ?? evaluator.sink.invocation.args).shift();

export const PERL: Language = {
  lexer: {
    comment: /#.*/y,
    name: /[$@]#?\w+|\$[^\s{$]|[a-z_]\w*/iy,
    patterns: true,
    quotes: [
      ...shellStyleQuotes(/<<~?(["']?)([A-Z_]\w*)\1/y, { shortInterpolation }),
      [
        /(?<!->)(q[qwxr]?|m|s|tr|y)([^\w\s,;=)}.])/y,
        ([, kind = '', delimiter = '']) => ({ delimiter, ...(QUOTES[kind] ?? { form: 'edit' }) }),
      ],
    ],
  },
  normalizeSyntax: addCallParentheses,
  canonicalName: (name) => name.replace(/^(File\.(Copy|Path|Slurp)|Path\.Tiny)\./, ''),
  dotConcatenates: true,
  calls: defineLibrary({
    open: opens,
    'read_file <path>.slurp <path>.slurp_utf8': lib.readsFile,
    'write_file <path>.spew <path>.spew_utf8': lib.writesContent,
    'append_file <path>.append': lib.appendsContent,
    'truncate <path>.edit <path>.edit_lines': lib.writesUnknownContent(0),
    'symlink link': lib.writesUnknownContent(1),
    unlink: lib.removesFiles,
    'rmtree remove_tree': lib.removesTree,
    rename: lib.movesOrCopies('move'),
    'move mv': lib.movesOrCopies('move', true),
    'copy cp': lib.movesOrCopies('copy', true),
    'system exec': lib.runsProcess,
    chdir: lib.changesFolder,
    glob: lib.globs,
    path: (args) => pathValue(lib.joinPathParts(args)),
  }),
  properties: defineLibrary({ '@ARGV $ARGV': lib.scriptArguments(0), shift: shifts }),
};
