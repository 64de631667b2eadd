import { posix } from 'node:path';
import { UNKNOWN } from '../../program-call.ts';
import { isFolderArg } from '../../programs/file-effects.ts';
import { defineLibrary, type Language, type LibraryHandler } from '../language.ts';
import * as does from '../library-handlers.ts';
import { normalizeIndentedBlocks } from '../normalize-syntax.ts';
import {
  asKind,
  type CodeValue,
  ifKnown,
  iterableItems,
  keywordArgument,
  keywordOrPositional,
  pathValue,
  valueText,
} from '../values.ts';

/** The same, with path objects for a result. */
const asPath =
  (behaviour: LibraryHandler): LibraryHandler =>
  (args, reader) => {
    const result = behaviour(args, reader) ?? UNKNOWN;
    return Array.isArray(result) ? result.map((item) => pathValue(valueText(item))) : pathValue(valueText(result));
  };

const globsIn = (between: string) =>
  asPath(([folder, pattern = '*'], { sink: outside }) =>
    outside.glob(valueText(folder) + between + valueText(pattern)),
  );

const stem = (path: string) => path.slice(0, path.length - posix.extname(path).length);

const fileInput: LibraryHandler = (args, { sink: outside }) => {
  for (const file of [keywordOrPositional(args, 0, 'files') ?? outside.invocation.args].flat().map(valueText)) {
    if (keywordOrPositional(args, 1, 'inplace')) outside.write(file);
    else outside.read(file);
  }
};

const prints: LibraryHandler = (args, reader) => {
  const words = args.filter((arg) => !asKind('table', arg)).map(valueText);
  does.writeToHandle(
    [
      keywordArgument(args, 'file') ?? UNKNOWN,
      words.join(valueText(keywordArgument(args, 'sep') ?? ' ')) + valueText(keywordArgument(args, 'end') ?? '\n'),
    ],
    reader,
  );
};

const walks: LibraryHandler = (args, reader) =>
  iterableItems(reader.sink.glob(`${does.pathArgument(args)}/**/`))?.map((found) => {
    const folder = valueText(found).slice(0, -1);
    const isFile = (name: CodeValue) => !isFolderArg(reader.sink.call, reader.sink.withCwd(`${folder}/${name}`));
    return [folder, UNKNOWN, iterableItems(does.listsFolder([folder], reader) ?? [])?.filter(isFile) ?? []];
  });

const zip = (lists: CodeValue[]) =>
  iterableItems(lists[0])?.map((_, at) => lists.map((list) => iterableItems(list)?.[at] ?? UNKNOWN));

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
  normalizeSyntax: normalizeIndentedBlocks,
  canonicalName: (name) => name.replace(/^(pathlib|builtins)\./, ''),
  calls: defineLibrary({
    'open io.open codecs.open gzip.open <path>.open': does.opensFile,
    'os.open': (args, reader) =>
      does.openWithMode(
        does.pathArgument(args),
        asKind('name', args[1])?.name.endsWith('O_RDONLY') ? 'r' : 'c',
        reader,
      ),
    '<file>.write': does.writeToHandle,
    '<file>.close <file>.flush': does.returnsUnknown,
    print: prints,
    '<path>.read_text <path>.read_bytes dotenv.dotenv_values': does.readsFile,
    '<path>.write_text <path>.write_bytes': does.writesContent('w'),
    '<path>.touch <path>.symlink_to os.truncate': does.writesUnknownContent(0),
    'os.symlink os.link urllib.request.urlretrieve': does.writesUnknownContent(1),
    'os.remove os.unlink <path>.unlink': does.removesFiles,
    'shutil.rmtree': does.removesTree,
    'os.rename os.renames os.replace <path>.rename <path>.replace': does.movesOrCopies('move'),
    'shutil.move': does.movesOrCopies('move', true),
    'shutil.copyfile shutil.copytree': does.movesOrCopies('copy'),
    'shutil.copy shutil.copy2': does.movesOrCopies('copy', true),
    'fileinput.input fileinput.FileInput': fileInput,
    'os.system os.popen subprocess.getoutput subprocess.getstatusoutput': does.runsShellCommand,
    'subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen': does.runsProcess,
    'os.chdir': does.changesFolder,
    'os.getcwd': does.workingFolder,
    'os.getenv': does.readsEnvVariable,
    'os.listdir': does.listsFolder,
    'os.walk': walks,
    'os.path.join': does.joinPathParts,
    'os.path.abspath os.path.realpath': does.resolvesPath,
    'os.path.dirname': does.dirname,
    'os.path.basename': does.basename,
    'os.path.expanduser': does.expandsTilde,
    'os.path.splitext': (args) => ifKnown(args, (path) => [stem(path), posix.extname(path)]),
    'glob.glob glob.iglob': does.globs,
    'Path PosixPath <path>.joinpath': asPath((args) => does.joinPathParts(args) || '.'),
    'Path.cwd': asPath(does.workingFolder),
    'Path.home': asPath(does.homeFolder),
    '<path>.resolve <path>.absolute': asPath(([path], reader) => does.resolvesPath([valueText(path)], reader)),
    '<path>.expanduser': asPath(does.expandsTilde),
    '<path>.with_suffix': asPath((args) => ifKnown(args, (path, suffix) => stem(path) + suffix)),
    '<path>.with_name': asPath((args) => ifKnown(args, (path, name) => posix.join(path, '..', name))),
    '<path>.glob <path>.iterdir': globsIn('/'),
    '<path>.rglob': globsIn('/**/'),
    'str os.fspath os.path.normpath <path>.as_posix <string>.encode': ([value]) => valueText(value),
    'list tuple set sorted reversed': does.returnsFirstArgument,
    enumerate: ([list]) => iterableItems(list)?.map((item) => [UNKNOWN, item]),
    zip,
    map: ([callback = UNKNOWN, list = UNKNOWN], reader) => does.iterates()([list, callback], reader),
    '__import__ importlib.import_module': ([name]) => ({ kind: 'name', name: valueText(name) }),
    '<list>.append': does.pushes,
    '<table>.items': does.tableEntries,
    '<table>.keys': ([table]) => iterableItems(table),
    '<table>.get': ([table, key, fallback]) => asKind('table', table)?.fields.get(valueText(key)) ?? fallback,
    '<string>.format': does.formatString,
    '<string>.join': ([by = '', list = UNKNOWN], reader) => does.joinsList([list, by], reader),
    '<string>.split': does.splits,
    '<string>.replace': does.replaces('replaceAll'),
    '<string>.strip': does.trims,
    '<string>.startswith': does.stringStartsWith,
    '<string>.endswith': does.stringEndsWith,
  }),
  properties: defineLibrary({
    'sys.argv': does.scriptArguments(1),
    'os.environ': does.environmentTable,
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
