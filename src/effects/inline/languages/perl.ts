import { defineLibrary, type Language, type LibraryHandler } from '../language.ts';
import * as does from '../library-handlers.ts';
import { addCallParentheses } from '../normalize-syntax.ts';
import type { QuoteSyntax } from '../tokenize.ts';
import { asKind, pathValue, valueText } from '../values.ts';

const short = /\$(?:\{\w+\}|\w+)/y;

const QUOTES: Record<string, Partial<QuoteSyntax>> = {
  q: { raw: true },
  qq: { short },
  qw: { form: 'words' },
  qx: { form: 'command', short },
  m: { form: 'pattern' },
  qr: { form: 'pattern' },
};

/** The mode is an argument of its own, or stands before the path. */
const opens: LibraryHandler = ([, how, ...rest], reader) => {
  const [, mode = '', inline = ''] = /^\s*(\+?[<>]{0,2}|-\||\|-?)\s*(.*?)\s*$/s.exec(valueText(how)) ?? [];
  if (valueText(how).includes('|'))
    return does.runsProcess(rest.length ? rest : [valueText(how).replace(/^\s*\||\|\s*$/g, '')], reader);
  const path = rest.length ? valueText(rest[0]) : inline;
  if (/^[&-]/.test(inline)) return;
  if (/[>+]/.test(mode)) reader.sink.write(path);
  else reader.sink.read(path);
};

const shifts: LibraryHandler = (_, reader) =>
  (asKind('list', reader.scope.get('@_')) ?? reader.sink.invocation.args).shift();

export const PERL: Language = {
  lexicon: {
    comment: /#.*/y,
    name: /[$@]#?\w+|\$[^\s{$]|[a-z_]\w*/iy,
    patterns: true,
    quotes: [
      [/'/y, () => ({ delimiter: "'", raw: true })],
      [/["`]/y, ([delimiter = '']) => ({ delimiter, short, form: delimiter === '`' ? 'command' : undefined })],
      [
        /(?<!->)(q[qwxr]?|m|s|tr|y)([^\w\s,;=)}.])/y,
        ([, kind = '', delimiter = '']) => ({ delimiter, ...(QUOTES[kind] ?? { form: 'edit' }) }),
      ],
      [
        /<<~?(["']?)([A-Z_]\w*)\1/y,
        ([, quote, delimiter = '']) => ({ delimiter, form: 'heredoc', ...(quote === "'" ? { raw: true } : { short }) }),
      ],
    ],
  },
  normalizeSyntax: addCallParentheses,
  canonicalName: (name) => name.replace(/^(File\.(Copy|Path|Slurp)|Path\.Tiny)\./, ''),
  dotConcatenates: true,
  calls: defineLibrary({
    open: opens,
    'read_file <path>.slurp <path>.slurp_utf8': does.readsFile,
    'write_file <path>.spew <path>.spew_utf8': does.writesContent('w'),
    'append_file <path>.append': does.writesContent('a'),
    'truncate <path>.edit <path>.edit_lines': does.writesUnknownContent(0),
    'symlink link': does.writesUnknownContent(1),
    unlink: does.removesFiles,
    'rmtree remove_tree': does.removesTree,
    rename: does.movesOrCopies('move'),
    'move mv': does.movesOrCopies('move', true),
    'copy cp': does.movesOrCopies('copy', true),
    'system exec': does.runsProcess,
    chdir: does.changesFolder,
    glob: does.globs,
    path: (args) => pathValue(does.joinPathParts(args)),
  }),
  properties: defineLibrary({ '@ARGV $ARGV': does.scriptArguments(0), shift: shifts }),
};
