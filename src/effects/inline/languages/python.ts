import { posix } from 'node:path';
import { UNKNOWN } from '../../call.ts';
import { isFolder } from '../../programs/files.ts';
import * as does from '../behaviours.ts';
import { type Behaviour, type Language, library } from '../language.ts';
import { indentedBlocks } from '../shapes.ts';
import { argument, ifKnown, itemsOf, only, option, pathOf, textOf, type Value } from '../values.ts';

/** The same, with path objects for a result. */
const asPath =
  (behaviour: Behaviour): Behaviour =>
  (args, reader) => {
    const result = behaviour(args, reader) ?? UNKNOWN;
    return Array.isArray(result) ? result.map((item) => pathOf(textOf(item))) : pathOf(textOf(result));
  };

const globsIn = (between: string) =>
  asPath(([folder, pattern = '*'], { outside }) => outside.glob(textOf(folder) + between + textOf(pattern)));

const stem = (path: string) => path.slice(0, path.length - posix.extname(path).length);

const fileInput: Behaviour = (args, { outside }) => {
  for (const file of [argument(args, 0, 'files') ?? outside.source.args].flat().map(textOf)) {
    if (argument(args, 1, 'inplace')) outside.write(file);
    else outside.read(file);
  }
};

const prints: Behaviour = (args, reader) => {
  const words = args.filter((arg) => !only('table', arg)).map(textOf);
  does.writeTo(
    [
      option(args, 'file') ?? UNKNOWN,
      words.join(textOf(option(args, 'sep') ?? ' ')) + textOf(option(args, 'end') ?? '\n'),
    ],
    reader,
  );
};

const walks: Behaviour = (args, reader) =>
  itemsOf(reader.outside.glob(`${does.subject(args)}/**/`))?.map((found) => {
    const folder = textOf(found).slice(0, -1);
    const isFile = (name: Value) => !isFolder(reader.outside.call, reader.outside.placed(`${folder}/${name}`));
    return [folder, UNKNOWN, itemsOf(does.listsFolder([folder], reader) ?? [])?.filter(isFile) ?? []];
  });

const zip = (lists: Value[]) => itemsOf(lists[0])?.map((_, at) => lists.map((list) => itemsOf(list)?.[at] ?? UNKNOWN));

export const PYTHON: Language = {
  lexicon: {
    comment: /#.*/y,
    name: /not in\b|[\p{L}_][\p{L}\w]*/uy,
    lines: 'outside',
    quotes: [
      [
        /([rbfu]{0,2})("""|'''|"|')/iy,
        ([, prefix = '', delimiter = '']) => ({
          delimiter,
          raw: /r/i.test(prefix),
          ...(/f/i.test(prefix) && { hole: /\{/y, short: /\{\{|\}\}/y }),
        }),
      ],
    ],
  },
  shape: indentedBlocks,
  canonical: (name) => name.replace(/^(pathlib|builtins)\./, ''),
  calls: library({
    'open io.open codecs.open gzip.open <path>.open': does.opens,
    'os.open': (args, reader) =>
      does.open(does.subject(args), only('name', args[1])?.name.endsWith('O_RDONLY') ? 'r' : 'c', reader),
    '<file>.write': does.writeTo,
    '<file>.close <file>.flush': does.nothing,
    print: prints,
    '<path>.read_text <path>.read_bytes dotenv.dotenv_values': does.reads,
    '<path>.write_text <path>.write_bytes': does.writes('w'),
    '<path>.touch <path>.symlink_to os.truncate': does.changes(0),
    'os.symlink os.link urllib.request.urlretrieve': does.changes(1),
    'os.remove os.unlink <path>.unlink': does.removes,
    'shutil.rmtree': does.removesTree,
    'os.rename os.renames os.replace <path>.rename <path>.replace': does.transfers('move'),
    'shutil.move': does.transfers('move', true),
    'shutil.copyfile shutil.copytree': does.transfers('copy'),
    'shutil.copy shutil.copy2': does.transfers('copy', true),
    'fileinput.input fileinput.FileInput': fileInput,
    'os.system os.popen subprocess.getoutput subprocess.getstatusoutput': does.runsLine,
    'subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen': does.runs,
    'os.chdir': does.changesFolder,
    'os.getcwd': does.workingFolder,
    'os.getenv': does.variable,
    'os.listdir': does.listsFolder,
    'os.walk': walks,
    'os.path.join': does.joined,
    'os.path.abspath os.path.realpath': does.absolute,
    'os.path.dirname': does.dirname,
    'os.path.basename': does.basename,
    'os.path.expanduser': does.withHome,
    'os.path.splitext': (args) => ifKnown(args, (path) => [stem(path), posix.extname(path)]),
    'glob.glob glob.iglob': does.globs,
    'Path PosixPath <path>.joinpath': asPath((args) => does.joined(args) || '.'),
    'Path.cwd': asPath(does.workingFolder),
    'Path.home': asPath(does.home),
    '<path>.resolve <path>.absolute': asPath(([path], reader) => does.absolute([textOf(path)], reader)),
    '<path>.expanduser': asPath(does.withHome),
    '<path>.with_suffix': asPath((args) => ifKnown(args, (path, suffix) => stem(path) + suffix)),
    '<path>.with_name': asPath((args) => ifKnown(args, (path, name) => posix.join(path, '..', name))),
    '<path>.glob <path>.iterdir': globsIn('/'),
    '<path>.rglob': globsIn('/**/'),
    'str os.fspath os.path.normpath <path>.as_posix <string>.encode': ([value]) => textOf(value),
    'list tuple set sorted reversed': does.first,
    enumerate: ([list]) => itemsOf(list)?.map((item) => [UNKNOWN, item]),
    zip,
    map: ([callback = UNKNOWN, list = UNKNOWN], reader) => does.iterates()([list, callback], reader),
    '__import__ importlib.import_module': ([name]) => ({ kind: 'name', name: textOf(name) }),
    '<list>.append': does.pushes,
    '<table>.items': does.pairs,
    '<table>.keys': ([table]) => itemsOf(table),
    '<table>.get': ([table, key, fallback]) => only('table', table)?.fields.get(textOf(key)) ?? fallback,
    '<string>.format': does.formatted,
    '<string>.join': ([by = '', list = UNKNOWN], reader) => does.joinsList([list, by], reader),
    '<string>.split': does.splits,
    '<string>.replace': does.replaces('replaceAll'),
    '<string>.strip': does.trims,
    '<string>.startswith': does.startsWith,
    '<string>.endswith': does.endsWith,
  }),
  properties: library({
    'sys.argv': does.argumentsAfter(1),
    'os.environ': does.environment,
    'os.sep': () => '/',
    __file__: does.scriptFile,
    __name__: () => '__main__',
    '<path>.parent': asPath(does.dirname),
    '<path>.name': does.basename,
    '<path>.suffix': does.extension,
    '<path>.stem': (args) => ifKnown(args, (path) => posix.basename(stem(path))),
    '<path>.parts': (args) => ifKnown(args, (path) => posix.normalize(path).split('/')),
  }),
};
