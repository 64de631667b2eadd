import { defineLibrary, type Language, type LibraryHandler } from '../language.ts';
import * as does from '../library-handlers.ts';
import { asKind } from '../values.ts';

const holes = { short: /\$\w+/y, hole: /\{(?=\$)/y };

const putsContents: LibraryHandler = (args, reader) =>
  does.writesContent(args.length > 2 && asKind('name', args[2])?.name !== 'LOCK_EX' ? 'a' : 'w')(args, reader);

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
  dotConcatenates: true,
  calls: defineLibrary({
    fopen: does.opensFile,
    'fwrite fputs': does.writeToHandle,
    fclose: does.returnsUnknown,
    'file_get_contents file readfile parse_ini_file': does.readsFile,
    file_put_contents: putsContents,
    touch: does.writesUnknownContent(0),
    'symlink link': does.writesUnknownContent(1),
    unlink: does.removesFiles,
    rename: does.movesOrCopies('move'),
    copy: does.movesOrCopies('copy'),
    'system exec shell_exec passthru popen': does.runsShellCommand,
    chdir: does.changesFolder,
    getcwd: does.workingFolder,
    getenv: does.readsEnvVariable,
    glob: does.globs,
    dirname: does.dirname,
    basename: does.basename,
    sprintf: does.formatString,
    array: (args) => args,
  }),
  properties: defineLibrary({
    $argv: does.scriptArguments(1),
    __DIR__: (args, reader) => (reader.sink.invocation.file ? does.scriptFolder(args, reader) : '.'),
  }),
};
