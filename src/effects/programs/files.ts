// What programs do to the files that their words name.
import { pathFrom } from '../../base/files.ts';
import { type Call, isKnown, type Program, type Stream, UNKNOWN } from '../call.ts';
import { textOf } from '../disk.ts';
import { joined, streamOf } from '../streams.ts';

const DEVICE = /^\/(dev\/(?!shm\/)|proc\/self\/fd\/)/;
const STDIN = new Set(['-', '/dev/stdin', '/dev/fd/0']);
/** Such as `src/$name.js`: the folder and the extension say enough. */
const PARTLY_KNOWN = /^[^\0].*\.\w+$/s;

/** The same program under each name in a list with spaces between. */
export const each = (names: string, program: Program): Record<string, Program> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, program]));

export const printNothing = (call: Call): void => call.print(streamOf(''));

export const isFolder = (call: Call, word: string): boolean => entryAt(call, word)?.type === 'folder';

export function entryAt(call: Call, word: string) {
  const path = call.locate(word);
  return path ? call.disk.at(path) : undefined;
}

/** The path that a program is about to change. A word that cannot be placed makes the run opaque. */
export function targetOf(call: Call, word: string): string | undefined {
  if (!word || DEVICE.test(word)) return undefined;
  const path = call.locate(!isKnown(word) && PARTLY_KNOWN.test(word) ? word.replace(/\0+/g, '*') : word);
  if (!path || !isKnown(word)) call.markOpaque();
  return path;
}

export function writeFile(call: Call, word: string, content?: string): void {
  const path = targetOf(call, word);
  if (!path || isFolder(call, word)) return;
  const real = call.disk.real(path);
  if (!DEVICE.test(real)) call.emit({ kind: 'write', path: real, content });
}

export async function appendFile(call: Call, word: string, more: string | undefined): Promise<void> {
  const entry = entryAt(call, word);
  const whole = joined([streamOf(entry ? (textOf(entry) ?? UNKNOWN) : ''), streamOf(more)]);
  writeFile(call, word, more === undefined ? undefined : await whole());
}

export function deleteFile(call: Call, word: string, recursive = false): void {
  const path = targetOf(call, word);
  if (!path || (!recursive && call.disk.entry(call.disk.place(path))?.type === 'folder')) return;
  if (!recursive && word.includes('*') && !entryAt(call, word)) return; // a glob that matched nothing
  call.emit({ kind: 'delete', path: call.disk.place(path), ...(recursive && { recursive }) });
}

/** The text of a file as it is at this point of the line, with no `read`. */
export function contentOf(call: Call, word: string): Stream {
  if (STDIN.has(word)) return call.stdin;
  const entry = entryAt(call, word);
  return word === '/dev/null' ? streamOf('') : async () => textOf(entry);
}

export function readFile(call: Call, word: string, { unseen = false } = {}): Stream {
  const path = STDIN.has(word) || DEVICE.test(word) ? undefined : call.locate(word);
  if (path) call.emit({ kind: 'read', path: call.disk.real(path), ...(unseen && { unseen }) });
  return contentOf(call, word);
}

/** Shows the named files, or else what is fed in. */
export const readFiles = (call: Call, words: string[]): Stream =>
  words.length ? joined(words.map((word) => readFile(call, word))) : call.stdin;

/** The folder and the name as one word. */
export const inFolder = (folder: string | undefined, name: string): string =>
  folder && !name.startsWith('/') ? `${folder.replace(/\/$/, '')}/${name}` : name;

/** The files at or beneath a word, spelled as it spells them. */
export function filesUnder(call: Call, word: string): string[] {
  const path = call.locate(word);
  if (!path || !isFolder(call, word)) return [word];
  const root = call.disk.real(path);
  return [...call.disk.files(root)].map((file) => inFolder(word, pathFrom(root, file)));
}
