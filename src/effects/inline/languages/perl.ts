import * as does from '../behaviours.ts';
import { type Behaviour, type Language, library } from '../language.ts';
import { bracketedCalls } from '../shapes.ts';
import type { Quote } from '../tokenize.ts';
import { only, pathOf, textOf } from '../values.ts';

const short = /\$(?:\{\w+\}|\w+)/y;

const QUOTES: Record<string, Partial<Quote>> = {
  q: { raw: true },
  qq: { short },
  qw: { form: 'words' },
  qx: { form: 'command', short },
  m: { form: 'pattern' },
  qr: { form: 'pattern' },
};

/** The mode is an argument of its own, or stands before the path. */
const opens: Behaviour = ([, how, ...rest], reader) => {
  const [, mode = '', inline = ''] = /^\s*(\+?[<>]{0,2}|-\||\|-?)\s*(.*?)\s*$/s.exec(textOf(how)) ?? [];
  if (textOf(how).includes('|'))
    return does.runs(rest.length ? rest : [textOf(how).replace(/^\s*\||\|\s*$/g, '')], reader);
  const path = rest.length ? textOf(rest[0]) : inline;
  if (/^[&-]/.test(inline)) return;
  if (/[>+]/.test(mode)) reader.outside.write(path);
  else reader.outside.read(path);
};

const shifts: Behaviour = (_, reader) => (only('list', reader.scope.get('@_')) ?? reader.outside.source.args).shift();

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
  shape: bracketedCalls,
  canonical: (name) => name.replace(/^(File\.(Copy|Path|Slurp)|Path\.Tiny)\./, ''),
  dotJoins: true,
  calls: library({
    open: opens,
    'read_file <path>.slurp <path>.slurp_utf8': does.reads,
    'write_file <path>.spew <path>.spew_utf8': does.writes('w'),
    'append_file <path>.append': does.writes('a'),
    'truncate <path>.edit <path>.edit_lines': does.changes(0),
    'symlink link': does.changes(1),
    unlink: does.removes,
    'rmtree remove_tree': does.removesTree,
    rename: does.transfers('move'),
    'move mv': does.transfers('move', true),
    'copy cp': does.transfers('copy', true),
    'system exec': does.runs,
    chdir: does.changesFolder,
    glob: does.globs,
    path: (args) => pathOf(does.joined(args)),
  }),
  properties: library({ '@ARGV $ARGV': does.argumentsAfter(0), shift: shifts }),
};
