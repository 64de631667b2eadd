import { posix } from 'node:path';
import { isFolderArg } from '../../file-effects.ts';
import { UNKNOWN } from '../../program-call.ts';
import { defineLibrary, type Language, type LibraryHandler } from '../language.ts';
import * as lib from '../library-handlers.ts';
import { normalizeIndentedBlocks } from '../normalize-syntax.ts';
import { asKind, type CodeValue, ifKnown, iterableItems, keywordArgument, pathValue, valueText } from '../values.ts';

/** Wraps a handler so that it returns path objects instead of strings. */
const asPath =
  (handler: LibraryHandler): LibraryHandler =>
  (args, evaluator) => {
    const result = handler(args, evaluator) ?? UNKNOWN;
    return Array.isArray(result) ? result.map((item) => pathValue(valueText(item))) : pathValue(valueText(result));
  };

const globsIn = (between: string) =>
  asPath(([folder, pattern = '*'], { sink }) => sink.glob(valueText(folder) + between + valueText(pattern)));

const stem = (path: string) => path.slice(0, path.length - posix.extname(path).length);

const fileInput: LibraryHandler = (args, { sink }) => {
  for (const file of [lib.keywordOrPositional(args, 0, 'files') ?? sink.invocation.args].flat().map(valueText)) {
    if (lib.keywordOrPositional(args, 1, 'inplace')) sink.write(file);
    else sink.read(file);
  }
};

const prints: LibraryHandler = (args, evaluator) => {
  const words = args.filter((arg) => !asKind('table', arg)).map(valueText);
  const separator = valueText(keywordArgument(args, 'sep') ?? ' ');
  const text = words.join(separator) + valueText(keywordArgument(args, 'end') ?? '\n');
  lib.writeToHandle([keywordArgument(args, 'file') ?? UNKNOWN, text], evaluator);
};

const walks: LibraryHandler = (args, evaluator) =>
  iterableItems(evaluator.sink.glob(`${lib.pathArgument(args)}/**/`))?.map((found) => {
    const folder = valueText(found).slice(0, -1);
    const isFile = (name: CodeValue) => !isFolderArg(evaluator.sink.call, evaluator.sink.withCwd(`${folder}/${name}`));
    return [folder, UNKNOWN, iterableItems(lib.listsFolder([folder], evaluator) ?? [])?.filter(isFile) ?? []];
  });

const opensDescriptor: LibraryHandler = (args, evaluator) => {
  const mode = asKind('name', args[1])?.name.endsWith('O_RDONLY') ? 'r' : 'c';
  return lib.openWithMode(lib.pathArgument(args), mode, evaluator);
};

const zip = (lists: CodeValue[]) =>
  iterableItems(lists[0])?.map((_, at) => lists.map((list) => iterableItems(list)?.[at] ?? UNKNOWN));

export const PYTHON: Language = {
  lexer: {
    comment: /#.*/y,
    name: /not in\b|[\p{L}_][\p{L}\w]*/uy,
    lines: 'outside',
    quotes: [
      [
        /([rbfu]{0,2})("""|'''|"|')/iy,
        ([, prefix = '', delimiter = '']) => ({
          delimiter,
          raw: /r/i.test(prefix),
          ...(/f/i.test(prefix) && { interpolation: /\{/y, shortInterpolation: /\{\{|\}\}/y }),
        }),
      ],
    ],
  },
  normalizeSyntax: normalizeIndentedBlocks,
  canonicalName: (name) => name.replace(/^(pathlib|builtins)\./, ''),
  calls: defineLibrary({
    'open io.open codecs.open gzip.open <path>.open': lib.opensFile,
    'os.open': opensDescriptor,
    '<file>.write': lib.writeToHandle,
    '<file>.close <file>.flush': lib.returnsUnknown,
    print: prints,
    '<path>.read_text <path>.read_bytes dotenv.dotenv_values': lib.readsFile,
    '<path>.write_text <path>.write_bytes': lib.writesContent,
    '<path>.touch <path>.symlink_to os.truncate': lib.writesUnknownContent(0),
    'os.symlink os.link urllib.request.urlretrieve': lib.writesUnknownContent(1),
    'os.remove os.unlink <path>.unlink': lib.removesFiles,
    'shutil.rmtree': lib.removesTree,
    'os.rename os.renames os.replace <path>.rename <path>.replace': lib.movesOrCopies('move'),
    'shutil.move': lib.movesOrCopies('move', true),
    'shutil.copyfile shutil.copytree': lib.movesOrCopies('copy'),
    'shutil.copy shutil.copy2': lib.movesOrCopies('copy', true),
    'fileinput.input fileinput.FileInput': fileInput,
    'os.system os.popen subprocess.getoutput subprocess.getstatusoutput': lib.runsShellCommand,
    'subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen': lib.runsProcess,
    'os.chdir': lib.changesFolder,
    'os.getcwd': lib.workingFolder,
    'os.getenv': lib.readsEnvVariable,
    'os.listdir': lib.listsFolder,
    'os.walk': walks,
    'os.path.join': lib.joinPathParts,
    'os.path.abspath os.path.realpath': lib.resolvesPath,
    'os.path.dirname': lib.dirname,
    'os.path.basename': lib.basename,
    'os.path.expanduser': lib.expandsTilde,
    'os.path.splitext': (args) => ifKnown(args, (path) => [stem(path), posix.extname(path)]),
    'glob.glob glob.iglob': lib.globs,
    'Path PosixPath <path>.joinpath': asPath((args) => lib.joinPathParts(args) || '.'),
    'Path.cwd': asPath(lib.workingFolder),
    'Path.home': asPath(lib.homeFolder),
    '<path>.resolve <path>.absolute': asPath(([path], evaluator) => lib.resolvesPath([valueText(path)], evaluator)),
    '<path>.expanduser': asPath(lib.expandsTilde),
    '<path>.with_suffix': asPath((args) => ifKnown(args, (path, suffix) => stem(path) + suffix)),
    '<path>.with_name': asPath((args) => ifKnown(args, (path, name) => posix.join(path, '..', name))),
    '<path>.glob <path>.iterdir': globsIn('/'),
    '<path>.rglob': globsIn('/**/'),
    'str os.fspath os.path.normpath <path>.as_posix <string>.encode': ([value]) => valueText(value),
    'list tuple set sorted reversed': lib.returnsFirstArgument,
    enumerate: ([list]) => iterableItems(list)?.map((item) => [UNKNOWN, item]),
    zip,
    map: ([callback = UNKNOWN, list = UNKNOWN], evaluator) => lib.iterates()([list, callback], evaluator),
    '__import__ importlib.import_module': ([name]) => ({ kind: 'name', name: valueText(name) }),
    '<list>.append': lib.pushes,
    '<table>.items': lib.tableEntries,
    '<table>.keys': ([table]) => iterableItems(table),
    '<table>.get': ([table, key, fallback]) => asKind('table', table)?.fields.get(valueText(key)) ?? fallback,
    '<string>.format': lib.formatString,
    '<string>.join': ([by = '', list = UNKNOWN], evaluator) => lib.joinsList([list, by], evaluator),
    '<string>.split': lib.splits,
    '<string>.replace': lib.replaces('replaceAll'),
    '<string>.strip': lib.trims,
    '<string>.startswith': lib.stringStartsWith,
    '<string>.endswith': lib.stringEndsWith,
  }),
  properties: defineLibrary({
    'sys.argv': lib.scriptArguments(1),
    'os.environ': lib.environmentTable,
    'os.sep': () => '/',
    __file__: lib.scriptFile,
    __name__: () => '__main__',
    '<path>.parent': asPath(lib.dirname),
    '<path>.name': lib.basename,
    '<path>.suffix': lib.extension,
    '<path>.stem': (args) => ifKnown(args, (path) => posix.basename(stem(path))),
    '<path>.parts': (args) => ifKnown(args, (path) => posix.normalize(path).split('/')),
  }),
};
