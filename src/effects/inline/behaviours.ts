// What the libraries of all languages have in common.
import { posix } from 'node:path';
import { isKnown, UNKNOWN } from '../call.ts';
import type { Behaviour } from './language.ts';
import type { Reader } from './reader.ts';
import { argument, ifKnown, itemsOf, only, option, tableOf, textOf, type Value } from './values.ts';

const SOURCE = ['file', 'path', 'filename', 'src'];

export const subject = (args: Value[]): string => textOf(argument(args, 0, ...SOURCE));
const subjects = (args: Value[]) => args.flat().map(textOf);
const destination = (args: Value[]) => textOf(argument(args, 1, 'dst', 'target'));

export const first: Behaviour = (args) => args[0];
export const nothing: Behaviour = () => UNKNOWN;

export const reads: Behaviour = (args, { outside }) => outside.read(subject(args));

export const writes =
  (mode: 'w' | 'a'): Behaviour =>
  (args, reader) =>
    void reader.outside.write(
      subject(args),
      { kind: 'file', text: textOf(argument(args, 1, 'data')), doubt: 0 },
      mode === 'a',
    );

/** Writes something that cannot be known to the argument at this place. */
export const changes =
  (at: number): Behaviour =>
  (args, { outside }) =>
    outside.write(textOf(args[at]));

export const removes: Behaviour = (args, { outside }) => {
  for (const path of option(args, ...SOURCE) ? [subject(args)] : subjects(args))
    outside.remove(path, option(args, 'recursive') === true);
};

export const removesTree: Behaviour = (args, { outside }) => {
  for (const path of subjects([argument(args, 0, ...SOURCE) ?? []])) outside.remove(path, true);
};

/** With `into`, a destination that is a folder receives the source. */
export const transfers =
  (how: 'move' | 'copy', into = false): Behaviour =>
  (args, { outside }) => {
    for (const from of subjects([argument(args, 0, ...SOURCE) ?? []]))
      outside.transfer(how, from, destination(args), into);
  };

/** Opens a file with a mode as C spells it. */
export function open(path: string, mode: string, reader: Reader): Value {
  if (/r|^[bt]*$/.test(mode)) reader.outside.read(path);
  if (!/[waxc+]/.test(mode)) return UNKNOWN;
  const file = { kind: 'file', text: /[rc]/.test(mode) ? UNKNOWN : '', doubt: reader.doubt } as const;
  reader.outside.write(path, file, mode.includes('a'));
  return file;
}

export const opens: Behaviour = (args, reader) => {
  const mode = textOf(
    argument(
      args.filter((arg) => !only('routine', arg)),
      1,
      'mode',
      'flags',
    ) ?? 'r',
  );
  const file = open(subject(args), mode.replace(/:.*/, ''), reader);
  return only('routine', args.at(-1)) ? reader.call(args.at(-1), [file]) : file;
};

export function writeTo([target, text]: Value[], reader: Reader): Value {
  const file = only('file', target);
  if (!file) return UNKNOWN;
  file.text += file.doubt === reader.doubt ? textOf(text) : UNKNOWN;
  return file;
}

const folderOf = (args: Value[]) =>
  option(args, 'cwd', 'chdir') === undefined ? '.' : textOf(option(args, 'cwd', 'chdir'));

/** A command line for a shell, or a program and its arguments. */
export const runs: Behaviour = (args, { outside }) => {
  const given = [
    option(args, 'args', 'cmd') ?? args.filter((arg) => !only('table', arg) && !only('routine', arg)),
  ].flat(2);
  const isLine = option(args, 'shell') === true || (given.length === 1 && !args.some(Array.isArray));
  if (isLine) outside.script(given.map(textOf).join(' '), folderOf(args));
  else outside.spawn(given.map(textOf), folderOf(args));
};

export const runsLine: Behaviour = (args, { outside }) => outside.script(textOf(args[0]), folderOf(args));

export const changesFolder: Behaviour = (args, reader) => {
  const block = only('routine', args[1]);
  const before = reader.outside.cwd;
  reader.outside.cwd = reader.outside.placed(subject(args));
  if (!block) return;
  reader.call(block, []);
  reader.outside.cwd = before;
};

/** An absolute part starts the path anew. */
export const joined = (parts: Value[]): string =>
  parts.map(textOf).reduce((path, part) => (posix.isAbsolute(part) || !path ? part : `${path}/${part}`), '');

export const concatenatesPath: Behaviour = (args) => subjects(args).join('/');
export const absolute: Behaviour = (args, { outside }) => outside.call.locate(outside.placed(joined(args)));
export const workingFolder: Behaviour = (_, { outside }) => outside.call.locate(outside.cwd);
export const home: Behaviour = (_, { outside }) => outside.home;
export const withHome: Behaviour = (args, { outside }) => subject(args).replace(/^~(?=$|\/)/, () => outside.home);
export const dirname: Behaviour = (args) => ifKnown([args[0]], posix.dirname);
export const basename: Behaviour = (args) => ifKnown(args, posix.basename);
export const extension: Behaviour = (args) => ifKnown([args[0]], posix.extname);
export const globs: Behaviour = (args, { outside }) => outside.glob(subject(args));
export const scriptFile: Behaviour = (_, { outside }) => outside.source.file ?? UNKNOWN;
export const scriptFolder: Behaviour = (_, { outside }) => ifKnown([outside.source.file], posix.dirname);

export const listsFolder: Behaviour = (args, { outside }) => {
  const paths = only('list', outside.glob(`${args.length ? subject(args) : '.'}/*`));
  return paths?.map((path) => posix.basename(textOf(path)));
};

/** The script's arguments, after as many words as the language puts before them. */
export const argumentsAfter =
  (count: number): Behaviour =>
  (_, { outside }) => [...Array(count).fill(UNKNOWN), ...outside.source.args];

export const environment: Behaviour = (_, { outside }) =>
  tableOf(Object.entries(outside.call.env).map(([name, value]) => [name, value ?? UNKNOWN]));

export const variable: Behaviour = (args, { outside }) => outside.call.env[textOf(args[0])] ?? args[1];

/** `%s`, `{}`, `{0}` and `{name}`. */
export function formatted([template, ...args]: Value[]): string {
  let next = 0;
  return textOf(template).replace(/%[sd]|\{(\w*)\}/g, (_, key) =>
    textOf(key ? (args[Number(key)] ?? option(args, key)) : args[next++]),
  );
}

const affix =
  (method: 'startsWith' | 'endsWith'): Behaviour =>
  ([text, ...wanted]) =>
    ifKnown([text, ...wanted.flat()], (whole, ...parts) => parts.some((part) => whole[method](part)));

export const startsWith = affix('startsWith');
export const endsWith = affix('endsWith');

export const replaces =
  (method: 'replace' | 'replaceAll'): Behaviour =>
  (args) =>
    ifKnown([args[0], args[1], args[2]], (text, old, fresh) => text[method](old, () => fresh));

export const splits: Behaviour = ([text, by]) =>
  ifKnown([text, by ?? ''], (whole, mark) => (by === undefined ? whole.trim().split(/\s+/) : whole.split(mark)));

export const joinsList: Behaviour = ([list, by]) => itemsOf(list)?.map(textOf).join(textOf(by));

export const pairs: Behaviour = ([table]) => only('table', table) && [...(only('table', table)?.fields ?? [])];

/** An item that a callback or a condition may or may not add is taken to be added. */
export const pushes: Behaviour = ([list, ...items]) => void only('list', list)?.push(...items);

/** Calls back for each item, and gives the results or, with `keep`, the items that may pass. */
export const iterates =
  (keep = false): Behaviour =>
  ([over, callback], reader) => {
    const items = [...(only('table', over)?.fields ?? itemsOf(over) ?? [])];
    const spread = (item: Value) =>
      (only('routine', callback)?.parameters.length ?? 0) > 1 && only('table', over) ? [item].flat() : [item];
    const results = items.map((item) => reader.call(callback, spread(item)));
    return keep ? items.filter((_, at) => results[at] !== false) : results;
  };

export const trims: Behaviour = (args) =>
  args.length === 1 && isKnown(textOf(args[0])) ? textOf(args[0]).trim() : UNKNOWN;
