import { defineLibrary, type Language } from '../language.ts';
import * as lib from '../library-handlers.ts';
import { shellStyleQuotes } from '../tokenize.ts';
import { asKind } from '../values.ts';

const putsContents = lib.writesOrAppends((args) => args.length > 2 && asKind('name', args[2])?.name !== 'LOCK_EX');

export const PHP: Language = {
  lexer: {
    comment: /(?:#|\/\/).*|\/\*[\s\S]*?(?:\*\/|$)|<\?php|\?>|[@\\]/y,
    name: /\$?[\p{L}_][\p{L}\w]*/uy,
    quotes: shellStyleQuotes(/<<<(["']?)(\w+)\1/y, { shortInterpolation: /\$\w+/y, interpolation: /\{(?=\$)/y }),
  },
  dotConcatenates: true,
  calls: defineLibrary({
    fopen: lib.opensFile,
    'fwrite fputs': lib.writeToHandle,
    fclose: lib.returnsUnknown,
    'file_get_contents file readfile parse_ini_file': lib.readsFile,
    file_put_contents: putsContents,
    touch: lib.writesUnknownContent(0),
    'symlink link': lib.writesUnknownContent(1),
    unlink: lib.removesFiles,
    rename: lib.movesOrCopies('move'),
    copy: lib.movesOrCopies('copy'),
    'system exec shell_exec passthru popen': lib.runsShellCommand,
    chdir: lib.changesFolder,
    getcwd: lib.workingFolder,
    getenv: lib.readsEnvVariable,
    glob: lib.globs,
    dirname: lib.dirname,
    basename: lib.basename,
    sprintf: lib.formatString,
    array: (args) => args,
  }),
  properties: { $argv: lib.scriptArguments(1), __DIR__: lib.scriptFolderOrCwd },
};
