import { UNKNOWN } from '../../call.ts';
import * as does from '../behaviours.ts';
import { type Behaviour, type Language, library } from '../language.ts';
import { contains } from '../operators.ts';
import { itemsOf, named, only, option, pathOf, textOf } from '../values.ts';

/** The callback, promise and blocking forms of a function do the same, as do the three runtimes. */
const canonical = (name: string) =>
  name
    .replace(/^(node:|globalThis\.)|[./](promises|default|posix)\b|Sync$/g, '')
    .replace(/^(fs-extra|graceful-fs)\b/, 'fs')
    .replace(/^(process|Bun|Deno)\.(?=(env|cwd|chdir|argv)$)/, 'runtime.');

const writesFile: Behaviour = (args, reader) =>
  does.writes(textOf(option(args, 'flag')).includes('a') || option(args, 'append') === true ? 'a' : 'w')(args, reader);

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
  canonical,
  calls: library({
    'require import': ([name]) => named(canonical(textOf(name))),
    'module.createRequire createRequire': () => named('require'),
    'util.promisify Promise.all Array.from Set <list>.sort <list>.reverse': does.first,
    '<name>.then': ([module = UNKNOWN, callback], reader) => reader.call(callback, [module]),
    'fs.readFile fs.readJson fs.createReadStream Deno.readTextFile Deno.readFile <path>.text <path>.json': does.reads,
    'fs.writeFile fs.outputFile Bun.write <path>.write Deno.writeTextFile Deno.writeFile': writesFile,
    'fs.appendFile': does.writes('a'),
    'fs.truncate fs.writeJson fs.outputJson Deno.create Deno.truncate <path>.writer': does.changes(0),
    'fs.symlink fs.link Deno.symlink': does.changes(1),
    'fs.open': (args, reader) => does.open(does.subject(args), typeof args[1] === 'string' ? args[1] : 'r', reader),
    'fs.createWriteStream': (args, reader) =>
      does.open(does.subject(args), textOf(option(args, 'flags') ?? 'w'), reader),
    'Deno.open': (args, reader) => does.open(does.subject(args), option(args, 'write', 'append') ? 'c' : 'r', reader),
    'fs.write <file>.write <file>.writeFile': does.writeTo,
    '<file>.end': ([file = UNKNOWN, text = ''], reader) => does.writeTo([file, text], reader),
    'fs.close <file>.close': does.nothing,
    'fs.unlink fs.rm fs.rmdir Deno.remove <path>.delete': does.removes,
    'fs.remove': does.removesTree,
    'fs.rename fs.move Deno.rename': does.transfers('move'),
    'fs.copyFile fs.cp fs.copy Deno.copyFile': does.transfers('copy'),
    'fs.readdir': (args, reader) =>
      option(args, 'withFileTypes', 'recursive') ? UNKNOWN : does.listsFolder(args, reader),
    'fs.glob glob.glob glob.sync': does.globs,
    'child_process.exec': does.runsLine,
    'child_process.execFile child_process.spawn Bun.spawn': does.runs,
    'Bun.file': (args) => pathOf(does.subject(args)),
    'runtime.chdir': does.changesFolder,
    'runtime.cwd': does.workingFolder,
    'os.homedir': does.home,
    'path.join': does.concatenatesPath,
    'path.resolve': does.absolute,
    'path.dirname': does.dirname,
    'path.basename': does.basename,
    'path.extname': does.extension,
    'String Buffer.from path.normalize <string>.toString': ([value]) => textOf(value),
    'Object.entries': does.pairs,
    'Object.keys': ([table]) => itemsOf(table),
    '<list>.forEach <list>.map': does.iterates(),
    '<list>.filter': does.iterates(true),
    '<list>.push': does.pushes,
    '<list>.join': ([list = UNKNOWN, by = ','], reader) => does.joinsList([list, by], reader),
    '<list>.slice': ([list, from, to]) => (to ? UNKNOWN : only('list', list)?.slice(Number(only('name', from)?.name))),
    '<list>.includes <string>.includes': ([whole, part]) => contains(whole, part),
    '<string>.split': does.splits,
    '<string>.replace': does.replaces('replace'),
    '<string>.replaceAll': does.replaces('replaceAll'),
    '<string>.trim': does.trims,
    '<string>.startsWith': does.startsWith,
    '<string>.endsWith': does.endsWith,
  }),
  properties: library({
    'runtime.argv': (args, reader) => does.argumentsAfter(reader.outside.source.file ? 2 : 1)(args, reader),
    'Deno.args': does.argumentsAfter(0),
    'runtime.env': does.environment,
    __filename: does.scriptFile,
    '__dirname import.meta.dirname': (args, reader) =>
      reader.outside.source.file ? does.scriptFolder(args, reader) : '.',
  }),
};
