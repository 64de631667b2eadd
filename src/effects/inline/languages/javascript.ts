import { UNKNOWN } from '../../program-call.ts';
import { defineLibrary, type Language } from '../language.ts';
import * as lib from '../library-handlers.ts';
import { contains } from '../operators.ts';
import { asKind, externalName, iterableItems, keywordArgument, pathValue, valueText } from '../values.ts';

/** Gives one name to the callback, promise and synchronous forms of a function, and across Node, Bun and Deno. */
const canonicalName = (name: string) =>
  name
    .replace(/^(node:|globalThis\.)|[./](promises|default|posix)\b|Sync$/g, '')
    .replace(/^(fs-extra|graceful-fs)\b/, 'fs')
    .replace(/^(process|Bun|Deno)\.(?=(env|cwd|chdir|argv)$)/, 'runtime.');

const writesFile = lib.writesOrAppends(
  (args) => valueText(keywordArgument(args, 'flag')).includes('a') || keywordArgument(args, 'append') === true,
);

export const JAVASCRIPT: Language = {
  lexer: {
    comment: /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|^#!.*/y,
    name: /[\p{L}_$][\p{L}\w$]*/uy,
    lines: 'braces',
    patterns: true,
    quotes: [
      [/["']/y, ([delimiter = '']) => ({ delimiter })],
      [/`/y, () => ({ delimiter: '`', interpolation: /\$\{/y })],
    ],
  },
  canonicalName,
  calls: defineLibrary({
    'require import': ([name]) => externalName(canonicalName(valueText(name))),
    'module.createRequire createRequire': () => externalName('require'),
    'util.promisify Promise.all Array.from Set <list>.sort <list>.reverse': lib.returnsFirstArgument,
    '<name>.then': ([module = UNKNOWN, callback], evaluator) => evaluator.call(callback, [module]),
    'fs.readFile fs.readJson fs.createReadStream Deno.readTextFile Deno.readFile <path>.text <path>.json':
      lib.readsFile,
    'fs.writeFile fs.outputFile Bun.write <path>.write Deno.writeTextFile Deno.writeFile': writesFile,
    'fs.appendFile': lib.appendsContent,
    'fs.truncate fs.writeJson fs.outputJson Deno.create Deno.truncate <path>.writer': lib.writesUnknownContent(0),
    'fs.symlink fs.link Deno.symlink': lib.writesUnknownContent(1),
    'fs.open': (args, evaluator) =>
      lib.openWithMode(lib.pathArgument(args), typeof args[1] === 'string' ? args[1] : 'r', evaluator),
    'fs.createWriteStream': (args, evaluator) =>
      lib.openWithMode(lib.pathArgument(args), valueText(keywordArgument(args, 'flags') ?? 'w'), evaluator),
    'Deno.open': (args, evaluator) =>
      lib.openWithMode(lib.pathArgument(args), keywordArgument(args, 'write', 'append') ? 'c' : 'r', evaluator),
    'fs.write <file>.write <file>.writeFile': lib.writeToHandle,
    '<file>.end': ([file = UNKNOWN, text = ''], evaluator) => lib.writeToHandle([file, text], evaluator),
    'fs.close <file>.close': lib.returnsUnknown,
    'fs.unlink fs.rm fs.rmdir Deno.remove <path>.delete': lib.removesFiles,
    'fs.remove': lib.removesTree,
    'fs.rename fs.move Deno.rename': lib.movesOrCopies('move'),
    'fs.copyFile fs.cp fs.copy Deno.copyFile': lib.movesOrCopies('copy'),
    'fs.readdir': (args, evaluator) =>
      keywordArgument(args, 'withFileTypes', 'recursive') ? UNKNOWN : lib.listsFolder(args, evaluator),
    'fs.glob glob.glob glob.sync': lib.globs,
    'child_process.exec': lib.runsShellCommand,
    'child_process.execFile child_process.spawn Bun.spawn': lib.runsProcess,
    'Bun.file': (args) => pathValue(lib.pathArgument(args)),
    'runtime.chdir': lib.changesFolder,
    'runtime.cwd': lib.workingFolder,
    'os.homedir': lib.homeFolder,
    'path.join': lib.concatenatesPath,
    'path.resolve': lib.resolvesPath,
    'path.dirname': lib.dirname,
    'path.basename': lib.basename,
    'path.extname': lib.extension,
    'String Buffer.from path.normalize <string>.toString': ([value]) => valueText(value),
    'Object.entries': lib.tableEntries,
    'Object.keys': ([table]) => iterableItems(table),
    '<list>.forEach <list>.map': lib.iterates(),
    '<list>.filter': lib.iterates(true),
    '<list>.push': lib.pushes,
    '<list>.join': ([list = UNKNOWN, by = ','], evaluator) => lib.joinsList([list, by], evaluator),
    '<list>.slice': ([list, from, to]) =>
      to ? UNKNOWN : asKind('list', list)?.slice(Number(asKind('name', from)?.name)),
    '<list>.includes <string>.includes': ([whole, part]) => contains(whole, part),
    '<string>.split': lib.splits,
    '<string>.replace': lib.replaces('replace'),
    '<string>.replaceAll': lib.replaces('replaceAll'),
    '<string>.trim': lib.trims,
    '<string>.startsWith': lib.stringStartsWith,
    '<string>.endsWith': lib.stringEndsWith,
  }),
  properties: defineLibrary({
    'runtime.argv': (args, evaluator) => lib.scriptArguments(evaluator.sink.invocation.file ? 2 : 1)(args, evaluator),
    'Deno.args': lib.scriptArguments(0),
    'runtime.env': lib.environmentTable,
    __filename: lib.scriptFile,
    '__dirname import.meta.dirname': lib.scriptFolderOrCwd,
  }),
};
