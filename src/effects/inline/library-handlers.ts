// Handlers for the library calls that several languages have in common.
import { posix } from 'node:path';
import { UNKNOWN } from '../program-call.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import type { LibraryHandler } from './language.ts';
import { asKind, type CodeValue, ifKnown, iterableItems, keywordArgument, tableValue, valueText } from './values.ts';

const PATH_KEYWORDS = ['file', 'path', 'filename', 'src'];

/** An argument given by keyword, else by position. */
export const keywordOrPositional = (args: CodeValue[], at: number, ...names: string[]): CodeValue | undefined =>
  keywordArgument(args, ...names) ?? (asKind('table', args[at]) ? undefined : args[at]);

export const pathArgument = (args: CodeValue[]): string => valueText(keywordOrPositional(args, 0, ...PATH_KEYWORDS));
const flatTexts = (args: CodeValue[]) => args.flat().map(valueText);
const sourcePaths = (args: CodeValue[]) => flatTexts([keywordOrPositional(args, 0, ...PATH_KEYWORDS) ?? []]);
const destination = (args: CodeValue[]) => valueText(keywordOrPositional(args, 1, 'dst', 'target'));

export const returnsFirstArgument: LibraryHandler = (args) => args[0];
export const returnsUnknown: LibraryHandler = () => UNKNOWN;

export const readsFile: LibraryHandler = (args, { sink }) => sink.read(pathArgument(args));

/** Writes the second argument to the path in the first, appending if `appends` says so. */
export const writesOrAppends =
  (appends: (args: CodeValue[]) => boolean): LibraryHandler =>
  (args, { sink }) => {
    const text = valueText(keywordOrPositional(args, 1, 'data'));
    return sink.write(pathArgument(args), { kind: 'file', text, conditionDepth: 0 }, appends(args));
  };

export const writesContent = writesOrAppends(() => false);
export const appendsContent = writesOrAppends(() => true);

/** Writes unknown content to the path that is argument number `at`, counted from 0. */
export const writesUnknownContent =
  (at: number): LibraryHandler =>
  (args, { sink }) =>
    sink.write(valueText(args[at]));

export const removesFiles: LibraryHandler = (args, { sink }) => {
  for (const path of keywordArgument(args, ...PATH_KEYWORDS) ? [pathArgument(args)] : flatTexts(args))
    sink.remove(path, keywordArgument(args, 'recursive') === true);
};

export const removesTree: LibraryHandler = (args, { sink }) => {
  for (const path of sourcePaths(args)) sink.remove(path, true);
};

/** With `into`, a source goes inside a destination that is a folder, as with `cp` and `mv`. */
export const movesOrCopies =
  (how: 'move' | 'copy', into = false): LibraryHandler =>
  (args, { sink }) => {
    const program = [...(how === 'move' ? ['mv'] : ['cp', '-R']), ...(into ? [] : ['-T'])];
    for (const from of sourcePaths(args)) sink.spawn([...program, '--', from, destination(args)], '.');
  };

/** Opens a file with a mode of C's `fopen`, such as `r` or `a+`. */
export function openWithMode(path: string, mode: string, evaluator: CodeEvaluator): CodeValue {
  if (/r|^[bt]*$/.test(mode)) evaluator.sink.read(path);
  if (!/[waxc+]/.test(mode)) return UNKNOWN;
  const text = /[rc]/.test(mode) ? UNKNOWN : '';
  const file = { kind: 'file', text, conditionDepth: evaluator.conditionDepth } as const;
  evaluator.sink.write(path, file, mode.includes('a'));
  return file;
}

export const opensFile: LibraryHandler = (args, evaluator) => {
  const withoutBlock = args.filter((arg) => !asKind('function', arg));
  const mode = valueText(keywordOrPositional(withoutBlock, 1, 'mode', 'flags') ?? 'r');
  const file = openWithMode(pathArgument(args), mode.replace(/:.*/, ''), evaluator);
  return asKind('function', args.at(-1)) ? evaluator.call(args.at(-1), [file]) : file;
};

export function writeToHandle([target, text]: CodeValue[], evaluator: CodeEvaluator): CodeValue {
  const file = asKind('file', target);
  if (!file) return UNKNOWN;
  file.text += file.conditionDepth === evaluator.conditionDepth ? valueText(text) : UNKNOWN;
  return file;
}

const folderOf = (args: CodeValue[]) => valueText(keywordArgument(args, 'cwd', 'chdir') ?? '.');

/** Starts a shell command line, or a program with a list of arguments. */
export const runsProcess: LibraryHandler = (args, { sink }) => {
  const positional = args.filter((arg) => !asKind('table', arg) && !asKind('function', arg));
  const words = [keywordArgument(args, 'args', 'cmd') ?? positional].flat(2);
  const isLine = keywordArgument(args, 'shell') === true || (words.length === 1 && !args.some(Array.isArray));
  if (isLine) sink.runScript(words.map(valueText).join(' '), folderOf(args));
  else sink.spawn(words.map(valueText), folderOf(args));
};

export const runsShellCommand: LibraryHandler = (args, { sink }) => sink.runScript(valueText(args[0]), folderOf(args));

export const changesFolder: LibraryHandler = (args, evaluator) => {
  const block = asKind('function', args[1]);
  const before = evaluator.sink.cwd;
  evaluator.sink.cwd = evaluator.sink.withCwd(pathArgument(args));
  if (!block) return;
  evaluator.call(block, []);
  evaluator.sink.cwd = before;
};

/** Joins as `os.path.join` does: an absolute part discards the parts before it. */
export const joinPathParts = (parts: CodeValue[]): string =>
  parts.map(valueText).reduce((path, part) => (posix.isAbsolute(part) || !path ? part : `${path}/${part}`), '');

export const concatenatesPath: LibraryHandler = (args) => flatTexts(args).join('/');
export const resolvesPath: LibraryHandler = (args, { sink }) => sink.call.locate(sink.withCwd(joinPathParts(args)));
export const workingFolder: LibraryHandler = (_, { sink }) => sink.call.locate(sink.cwd);
export const homeFolder = (_: CodeValue[], { sink }: CodeEvaluator): string => sink.call.env.HOME ?? UNKNOWN;
export const expandsTilde: LibraryHandler = (args, evaluator) =>
  pathArgument(args).replace(/^~(?=$|\/)/, () => homeFolder([], evaluator));
export const dirname: LibraryHandler = (args) => ifKnown([args[0]], posix.dirname);
export const basename: LibraryHandler = (args) => ifKnown(args, posix.basename);
export const extension: LibraryHandler = (args) => ifKnown([args[0]], posix.extname);
export const globs: LibraryHandler = (args, { sink }) => sink.glob(pathArgument(args));
export const scriptFile: LibraryHandler = (_, { sink }) => sink.invocation.file ?? UNKNOWN;
export const scriptFolder: LibraryHandler = (_, { sink }) => ifKnown([sink.invocation.file], posix.dirname);
export const scriptFolderOrCwd: LibraryHandler = (_, { sink }) => ifKnown([sink.invocation.file || '.'], posix.dirname);

export const listsFolder: LibraryHandler = (args, { sink }) => {
  const paths = asKind('list', sink.glob(`${args.length ? pathArgument(args) : '.'}/*`));
  return paths?.map((path) => posix.basename(valueText(path)));
};

/** The script's arguments, after `count` leading entries such as the interpreter's and the script's paths. */
export const scriptArguments =
  (count: number): LibraryHandler =>
  (_, { sink }) => [...Array(count).fill(UNKNOWN), ...sink.invocation.args];

export const environmentTable: LibraryHandler = (_, { sink }) =>
  tableValue(Object.entries(sink.call.env).map(([name, value]) => [name, value ?? UNKNOWN]));

export const readsEnvVariable: LibraryHandler = (args, { sink }) => sink.call.env[valueText(args[0])] ?? args[1];

/** Fills the placeholders `%s`, `%d`, `{}`, `{0}` and `{name}`. */
export function formatString([template, ...args]: CodeValue[]): string {
  let next = 0;
  return valueText(template).replace(/%[sd]|\{(\w*)\}/g, (_, key) =>
    valueText(key ? (args[Number(key)] ?? keywordArgument(args, key)) : args[next++]),
  );
}

const affixTest =
  (method: 'startsWith' | 'endsWith'): LibraryHandler =>
  ([text, ...wanted]) =>
    ifKnown([text, ...wanted.flat()], (whole, ...parts) => parts.some((part) => whole[method](part)));

export const stringStartsWith = affixTest('startsWith');
export const stringEndsWith = affixTest('endsWith');

export const replaces =
  (method: 'replace' | 'replaceAll'): LibraryHandler =>
  (args) =>
    ifKnown([args[0], args[1], args[2]], (text, old, replacement) => text[method](old, () => replacement));

export const splits: LibraryHandler = ([text, by]) =>
  ifKnown([text, by ?? ''], (whole, separator) =>
    by === undefined ? whole.trim().split(/\s+/) : whole.split(separator),
  );

export const joinsList: LibraryHandler = ([list, by]) => iterableItems(list)?.map(valueText).join(valueText(by));

export const tableEntries: LibraryHandler = ([table]) =>
  asKind('table', table) && [...(asKind('table', table)?.fields ?? [])];

/** Appends to a list. An item that is added only conditionally is assumed to be added. */
export const pushes: LibraryHandler = ([list, ...items]) => void asKind('list', list)?.push(...items);

/** Like `map` or, with `keep`, like `filter`, which keeps an item unless the callback is known to give false. */
export const iterates =
  (keep = false): LibraryHandler =>
  ([iterable, callback], evaluator) => {
    const items = [...(asKind('table', iterable)?.fields ?? iterableItems(iterable) ?? [])];
    const spread = (item: CodeValue) =>
      (asKind('function', callback)?.parameters.length ?? 0) > 1 && asKind('table', iterable) ? [item].flat() : [item];
    const results = items.map((item) => evaluator.call(callback, spread(item)));
    return keep ? items.filter((_, at) => results[at] !== false) : results;
  };

export const trims: LibraryHandler = (args) => (args.length === 1 ? ifKnown(args, (text) => text.trim()) : UNKNOWN);
