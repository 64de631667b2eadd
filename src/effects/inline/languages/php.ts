import * as does from '../behaviours.ts';
import { type Behaviour, type Language, library } from '../language.ts';
import { only } from '../values.ts';

const holes = { short: /\$\w+/y, hole: /\{(?=\$)/y };

const putsContents: Behaviour = (args, reader) =>
  does.writes(args.length > 2 && only('name', args[2])?.name !== 'LOCK_EX' ? 'a' : 'w')(args, reader);

export const PHP: Language = {
  lexicon: {
    comment: /(?:#|\/\/).*|\/\*[\s\S]*?(?:\*\/|$)|<\?php|\?>|[@\\]/y,
    name: /\$?[\p{L}_][\p{L}\w]*/uy,
    quotes: [
      [/'/y, () => ({ delimiter: "'", raw: true })],
      [/["`]/y, ([delimiter = '']) => ({ delimiter, ...holes, form: delimiter === '`' ? 'command' : undefined })],
      [
        /<<<(["']?)(\w+)\1/y,
        ([, quote, delimiter = '']) => ({ delimiter, form: 'heredoc', ...(quote === "'" ? { raw: true } : holes) }),
      ],
    ],
  },
  dotJoins: true,
  calls: library({
    fopen: does.opens,
    'fwrite fputs': does.writeTo,
    fclose: does.nothing,
    'file_get_contents file readfile parse_ini_file': does.reads,
    file_put_contents: putsContents,
    touch: does.changes(0),
    'symlink link': does.changes(1),
    unlink: does.removes,
    rename: does.transfers('move'),
    copy: does.transfers('copy'),
    'system exec shell_exec passthru popen': does.runsLine,
    chdir: does.changesFolder,
    getcwd: does.workingFolder,
    getenv: does.variable,
    glob: does.globs,
    dirname: does.dirname,
    basename: does.basename,
    sprintf: does.formatted,
    array: (args) => args,
  }),
  properties: library({
    $argv: does.argumentsAfter(1),
    __DIR__: (args, reader) => (reader.outside.source.file ? does.scriptFolder(args, reader) : '.'),
  }),
};
