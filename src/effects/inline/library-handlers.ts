// What the libraries of all languages have in common.
import { posix } from 'node:path';
import { isKnown, UNKNOWN } from '../program-call.ts';
import type { CodeEvaluator } from './code-evaluator.ts';
import type { LibraryHandler } from './language.ts';
import {
  asKind,
  type CodeValue,
  ifKnown,
  iterableItems,
  keywordArgument,
  keywordOrPositional,
  tableValue,
  valueText,
} from './values.ts';

const SOURCE = ['file', 'path', 'filename', 'src'];

export const pathArgument = (args: CodeValue[]): string => valueText(keywordOrPositional(args, 0, ...SOURCE));
const subjects = (args: CodeValue[]) => args.flat().map(valueText);
const destination = (args: CodeValue[]) => valueText(keywordOrPositional(args, 1, 'dst', 'target'));

export const returnsFirstArgument: LibraryHandler = (args) => args[0];
export const returnsUnknown: LibraryHandler = () => UNKNOWN;

export const readsFile: LibraryHandler = (args, { sink: outside }) => outside.read(pathArgument(args));

export const writesContent =
  (mode: 'w' | 'a'): LibraryHandler =>
  (args, reader) =>
    void reader.sink.write(
      pathArgument(args),
      { kind: 'file', text: valueText(keywordOrPositional(args, 1, 'data')), conditionDepth: 0 },
      mode === 'a',
    );

/** Writes something that cannot be known to the argument at this place. */
export const writesUnknownContent =
  (at: number): LibraryHandler =>
  (args, { sink: outside }) =>
    outside.write(valueText(args[at]));

export const removesFiles: LibraryHandler = (args, { sink: outside }) => {
  for (const path of keywordArgument(args, ...SOURCE) ? [pathArgument(args)] : subjects(args))
    outside.remove(path, keywordArgument(args, 'recursive') === true);
};

export const removesTree: LibraryHandler = (args, { sink: outside }) => {
  for (const path of subjects([keywordOrPositional(args, 0, ...SOURCE) ?? []])) outside.remove(path, true);
};

/** With `into`, a destination that is a folder receives the source. */
export const movesOrCopies =
  (how: 'move' | 'copy', into = false): LibraryHandler =>
  (args, { sink: outside }) => {
    for (const from of subjects([keywordOrPositional(args, 0, ...SOURCE) ?? []]))
      outside.moveOrCopy(how, from, destination(args), into);
  };

/** Opens a file with a mode as C spells it. */
export function openWithMode(path: string, mode: string, reader: CodeEvaluator): CodeValue {
  if (/r|^[bt]*$/.test(mode)) reader.sink.read(path);
  if (!/[waxc+]/.test(mode)) return UNKNOWN;
  const file = { kind: 'file', text: /[rc]/.test(mode) ? UNKNOWN : '', conditionDepth: reader.conditionDepth } as const;
  reader.sink.write(path, file, mode.includes('a'));
  return file;
}

export const opensFile: LibraryHandler = (args, reader) => {
  const mode = valueText(
    keywordOrPositional(
      args.filter((arg) => !asKind('routine', arg)),
      1,
      'mode',
      'flags',
    ) ?? 'r',
  );
  const file = openWithMode(pathArgument(args), mode.replace(/:.*/, ''), reader);
  return asKind('routine', args.at(-1)) ? reader.call(args.at(-1), [file]) : file;
};

export function writeToHandle([target, text]: CodeValue[], reader: CodeEvaluator): CodeValue {
  const file = asKind('file', target);
  if (!file) return UNKNOWN;
  file.text += file.conditionDepth === reader.conditionDepth ? valueText(text) : UNKNOWN;
  return file;
}

const folderOf = (args: CodeValue[]) =>
  keywordArgument(args, 'cwd', 'chdir') === undefined ? '.' : valueText(keywordArgument(args, 'cwd', 'chdir'));

/** A command line for a shell, or a program and its arguments. */
export const runsProcess: LibraryHandler = (args, { sink: outside }) => {
  const given = [
    keywordArgument(args, 'args', 'cmd') ?? args.filter((arg) => !asKind('table', arg) && !asKind('routine', arg)),
  ].flat(2);
  const isLine = keywordArgument(args, 'shell') === true || (given.length === 1 && !args.some(Array.isArray));
  if (isLine) outside.runScript(given.map(valueText).join(' '), folderOf(args));
  else outside.spawn(given.map(valueText), folderOf(args));
};

export const runsShellCommand: LibraryHandler = (args, { sink: outside }) =>
  outside.runScript(valueText(args[0]), folderOf(args));

export const changesFolder: LibraryHandler = (args, reader) => {
  const block = asKind('routine', args[1]);
  const before = reader.sink.cwd;
  reader.sink.cwd = reader.sink.withCwd(pathArgument(args));
  if (!block) return;
  reader.call(block, []);
  reader.sink.cwd = before;
};

/** An absolute part starts the path anew. */
export const joinPathParts = (parts: CodeValue[]): string =>
  parts.map(valueText).reduce((path, part) => (posix.isAbsolute(part) || !path ? part : `${path}/${part}`), '');

export const concatenatesPath: LibraryHandler = (args) => subjects(args).join('/');
export const resolvesPath: LibraryHandler = (args, { sink: outside }) =>
  outside.call.locate(outside.withCwd(joinPathParts(args)));
export const workingFolder: LibraryHandler = (_, { sink: outside }) => outside.call.locate(outside.cwd);
export const homeFolder: LibraryHandler = (_, { sink: outside }) => outside.home;
export const expandsTilde: LibraryHandler = (args, { sink: outside }) =>
  pathArgument(args).replace(/^~(?=$|\/)/, () => outside.home);
export const dirname: LibraryHandler = (args) => ifKnown([args[0]], posix.dirname);
export const basename: LibraryHandler = (args) => ifKnown(args, posix.basename);
export const extension: LibraryHandler = (args) => ifKnown([args[0]], posix.extname);
export const globs: LibraryHandler = (args, { sink: outside }) => outside.glob(pathArgument(args));
export const scriptFile: LibraryHandler = (_, { sink: outside }) => outside.invocation.file ?? UNKNOWN;
export const scriptFolder: LibraryHandler = (_, { sink: outside }) => ifKnown([outside.invocation.file], posix.dirname);

export const listsFolder: LibraryHandler = (args, { sink: outside }) => {
  const paths = asKind('list', outside.glob(`${args.length ? pathArgument(args) : '.'}/*`));
  return paths?.map((path) => posix.basename(valueText(path)));
};

/** The script's arguments, after as many words as the language puts before them. */
export const scriptArguments =
  (count: number): LibraryHandler =>
  (_, { sink: outside }) => [...Array(count).fill(UNKNOWN), ...outside.invocation.args];

export const environmentTable: LibraryHandler = (_, { sink: outside }) =>
  tableValue(Object.entries(outside.call.env).map(([name, value]) => [name, value ?? UNKNOWN]));

export const readsEnvVariable: LibraryHandler = (args, { sink: outside }) =>
  outside.call.env[valueText(args[0])] ?? args[1];

/** `%s`, `{}`, `{0}` and `{name}`. */
export function formatString([template, ...args]: CodeValue[]): string {
  let next = 0;
  return valueText(template).replace(/%[sd]|\{(\w*)\}/g, (_, key) =>
    valueText(key ? (args[Number(key)] ?? keywordArgument(args, key)) : args[next++]),
  );
}

const affix =
  (method: 'startsWith' | 'endsWith'): LibraryHandler =>
  ([text, ...wanted]) =>
    ifKnown([text, ...wanted.flat()], (whole, ...parts) => parts.some((part) => whole[method](part)));

export const stringStartsWith = affix('startsWith');
export const stringEndsWith = affix('endsWith');

export const replaces =
  (method: 'replace' | 'replaceAll'): LibraryHandler =>
  (args) =>
    ifKnown([args[0], args[1], args[2]], (text, old, fresh) => text[method](old, () => fresh));

export const splits: LibraryHandler = ([text, by]) =>
  ifKnown([text, by ?? ''], (whole, mark) => (by === undefined ? whole.trim().split(/\s+/) : whole.split(mark)));

export const joinsList: LibraryHandler = ([list, by]) => iterableItems(list)?.map(valueText).join(valueText(by));

export const tableEntries: LibraryHandler = ([table]) =>
  asKind('table', table) && [...(asKind('table', table)?.fields ?? [])];

/** An item that a callback or a condition may or may not add is taken to be added. */
export const pushes: LibraryHandler = ([list, ...items]) => void asKind('list', list)?.push(...items);

/** Calls back for each item, and gives the results or, with `keep`, the items that may pass. */
export const iterates =
  (keep = false): LibraryHandler =>
  ([over, callback], reader) => {
    const items = [...(asKind('table', over)?.fields ?? iterableItems(over) ?? [])];
    const spread = (item: CodeValue) =>
      (asKind('routine', callback)?.parameters.length ?? 0) > 1 && asKind('table', over) ? [item].flat() : [item];
    const results = items.map((item) => reader.call(callback, spread(item)));
    return keep ? items.filter((_, at) => results[at] !== false) : results;
  };

export const trims: LibraryHandler = (args) =>
  args.length === 1 && isKnown(valueText(args[0])) ? valueText(args[0]).trim() : UNKNOWN;
