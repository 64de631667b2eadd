import { UNKNOWN } from '../../program-call.ts';
import { defineLibrary, type Language, type LibraryHandler } from '../language.ts';
import * as does from '../library-handlers.ts';
import { contains } from '../operators.ts';
import { asKind, externalName, iterableItems, keywordArgument, pathValue, valueText } from '../values.ts';

/** The callback, promise and blocking forms of a function do the same, as do the three runtimes. */
const canonical = (name: string) =>
  name
    .replace(/^(node:|globalThis\.)|[./](promises|default|posix)\b|Sync$/g, '')
    .replace(/^(fs-extra|graceful-fs)\b/, 'fs')
    .replace(/^(process|Bun|Deno)\.(?=(env|cwd|chdir|argv)$)/, 'runtime.');

const writesFile: LibraryHandler = (args, reader) =>
  does.writesContent(
    valueText(keywordArgument(args, 'flag')).includes('a') || keywordArgument(args, 'append') === true ? 'a' : 'w',
  )(args, reader);

export const JAVASCRIPT: Language = {
  lexicon: {
    comment: /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|^#!.*/y,
    name: /[\p{L}_$][\p{L}\w$]*/uy,
    lines: 'braces',
    patterns: true,
    quotes: [
      [/["']/y, ([delimiter = '']) => ({ delimiter })],
      [/`/y, () => ({ delimiter: '`', hole: /\$\{/y })],
    ],
  },
  canonicalName: canonical,
  calls: defineLibrary({
    'require import': ([name]) => externalName(canonical(valueText(name))),
    'module.createRequire createRequire': () => externalName('require'),
    'util.promisify Promise.all Array.from Set <list>.sort <list>.reverse': does.returnsFirstArgument,
    '<name>.then': ([module = UNKNOWN, callback], reader) => reader.call(callback, [module]),
    'fs.readFile fs.readJson fs.createReadStream Deno.readTextFile Deno.readFile <path>.text <path>.json':
      does.readsFile,
    'fs.writeFile fs.outputFile Bun.write <path>.write Deno.writeTextFile Deno.writeFile': writesFile,
    'fs.appendFile': does.writesContent('a'),
    'fs.truncate fs.writeJson fs.outputJson Deno.create Deno.truncate <path>.writer': does.writesUnknownContent(0),
    'fs.symlink fs.link Deno.symlink': does.writesUnknownContent(1),
    'fs.open': (args, reader) =>
      does.openWithMode(does.pathArgument(args), typeof args[1] === 'string' ? args[1] : 'r', reader),
    'fs.createWriteStream': (args, reader) =>
      does.openWithMode(does.pathArgument(args), valueText(keywordArgument(args, 'flags') ?? 'w'), reader),
    'Deno.open': (args, reader) =>
      does.openWithMode(does.pathArgument(args), keywordArgument(args, 'write', 'append') ? 'c' : 'r', reader),
    'fs.write <file>.write <file>.writeFile': does.writeToHandle,
    '<file>.end': ([file = UNKNOWN, text = ''], reader) => does.writeToHandle([file, text], reader),
    'fs.close <file>.close': does.returnsUnknown,
    'fs.unlink fs.rm fs.rmdir Deno.remove <path>.delete': does.removesFiles,
    'fs.remove': does.removesTree,
    'fs.rename fs.move Deno.rename': does.movesOrCopies('move'),
    'fs.copyFile fs.cp fs.copy Deno.copyFile': does.movesOrCopies('copy'),
    'fs.readdir': (args, reader) =>
      keywordArgument(args, 'withFileTypes', 'recursive') ? UNKNOWN : does.listsFolder(args, reader),
    'fs.glob glob.glob glob.sync': does.globs,
    'child_process.exec': does.runsShellCommand,
    'child_process.execFile child_process.spawn Bun.spawn': does.runsProcess,
    'Bun.file': (args) => pathValue(does.pathArgument(args)),
    'runtime.chdir': does.changesFolder,
    'runtime.cwd': does.workingFolder,
    'os.homedir': does.homeFolder,
    'path.join': does.concatenatesPath,
    'path.resolve': does.resolvesPath,
    'path.dirname': does.dirname,
    'path.basename': does.basename,
    'path.extname': does.extension,
    'String Buffer.from path.normalize <string>.toString': ([value]) => valueText(value),
    'Object.entries': does.tableEntries,
    'Object.keys': ([table]) => iterableItems(table),
    '<list>.forEach <list>.map': does.iterates(),
    '<list>.filter': does.iterates(true),
    '<list>.push': does.pushes,
    '<list>.join': ([list = UNKNOWN, by = ','], reader) => does.joinsList([list, by], reader),
    '<list>.slice': ([list, from, to]) =>
      to ? UNKNOWN : asKind('list', list)?.slice(Number(asKind('name', from)?.name)),
    '<list>.includes <string>.includes': ([whole, part]) => contains(whole, part),
    '<string>.split': does.splits,
    '<string>.replace': does.replaces('replace'),
    '<string>.replaceAll': does.replaces('replaceAll'),
    '<string>.trim': does.trims,
    '<string>.startsWith': does.stringStartsWith,
    '<string>.endsWith': does.stringEndsWith,
  }),
  properties: defineLibrary({
    'runtime.argv': (args, reader) => does.scriptArguments(reader.sink.invocation.file ? 2 : 1)(args, reader),
    'Deno.args': does.scriptArguments(0),
    'runtime.env': does.environmentTable,
    __filename: does.scriptFile,
    '__dirname import.meta.dirname': (args, reader) =>
      reader.sink.invocation.file ? does.scriptFolder(args, reader) : '.',
  }),
};
