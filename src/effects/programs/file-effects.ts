// What programs do to the files that their words name.
import { relativePosixPath } from '../../shared/files.ts';
import { concatLazyText, lazyTextOf } from '../lazy-text.ts';
import { isKnown, type LazyText, type ProgramCall, type ProgramHandler, UNKNOWN } from '../program-call.ts';
import { entryText } from '../virtual-disk.ts';

const DEVICE = /^\/(dev\/(?!shm\/)|proc\/self\/fd\/)/;
const STDIN = new Set(['-', '/dev/stdin', '/dev/fd/0']);
/** Such as `src/$name.js`: the folder and the extension say enough. */
const PARTLY_KNOWN = /^[^\0].*\.\w+$/s;

/** The same program under each name in a list with spaces between. */
export const underNames = (names: string, program: ProgramHandler): Record<string, ProgramHandler> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, program]));

export const printNothing = (call: ProgramCall): void => call.print(lazyTextOf(''));

export const isFolderArg = (call: ProgramCall, word: string): boolean => entryForArg(call, word)?.type === 'folder';

export function entryForArg(call: ProgramCall, word: string) {
  const path = call.locate(word);
  return path ? call.disk.lookup(path) : undefined;
}

/** The path that a program is about to change. A word that cannot be placed makes the run opaque. */
export function resolveWriteTarget(call: ProgramCall, word: string): string | undefined {
  if (!word || DEVICE.test(word)) return undefined;
  const path = call.locate(!isKnown(word) && PARTLY_KNOWN.test(word) ? word.replace(/\0+/g, '*') : word);
  if (!path || !isKnown(word)) call.markOpaque();
  return path;
}

export function emitWrite(call: ProgramCall, word: string, content?: string): void {
  const path = resolveWriteTarget(call, word);
  if (!path || isFolderArg(call, word)) return;
  const real = call.disk.realPath(path);
  if (!DEVICE.test(real)) call.emit({ kind: 'write', path: real, content });
}

export async function emitAppend(call: ProgramCall, word: string, more: string | undefined): Promise<void> {
  const entry = entryForArg(call, word);
  const whole = concatLazyText([lazyTextOf(entry ? (entryText(entry) ?? UNKNOWN) : ''), lazyTextOf(more)]);
  emitWrite(call, word, more === undefined ? undefined : await whole());
}

export function emitDelete(call: ProgramCall, word: string, recursive = false): void {
  const path = resolveWriteTarget(call, word);
  if (!path || (!recursive && call.disk.lookupNoFollow(call.disk.realPathNoFollow(path))?.type === 'folder')) return;
  if (!recursive && word.includes('*') && !entryForArg(call, word)) return; // a glob that matched nothing
  call.emit({ kind: 'delete', path: call.disk.realPathNoFollow(path), ...(recursive && { recursive }) });
}

/** The text of a file as it is at this point of the line, with no `read`. */
export function peekContent(call: ProgramCall, word: string): LazyText {
  if (STDIN.has(word)) return call.stdin;
  const entry = entryForArg(call, word);
  return word === '/dev/null' ? lazyTextOf('') : async () => entryText(entry);
}

export function emitRead(call: ProgramCall, word: string, { unseen = false } = {}): LazyText {
  const path = STDIN.has(word) || DEVICE.test(word) ? undefined : call.locate(word);
  if (path) call.emit({ kind: 'read', path: call.disk.realPath(path), ...(unseen && { unseen }) });
  return peekContent(call, word);
}

/** Shows the named files, or else what is fed in. */
export const emitReadsOrStdin = (call: ProgramCall, words: string[]): LazyText =>
  words.length ? concatLazyText(words.map((word) => emitRead(call, word))) : call.stdin;

/** The folder and the name as one word. */
export const joinUnlessAbsolute = (folder: string | undefined, name: string): string =>
  folder && !name.startsWith('/') ? `${folder.replace(/\/$/, '')}/${name}` : name;

/** The files at or beneath a word, spelled as it spells them. */
export function filesUnder(call: ProgramCall, word: string): string[] {
  const path = call.locate(word);
  if (!path || !isFolderArg(call, word)) return [word];
  const root = call.disk.realPath(path);
  return [...call.disk.walkFiles(root)].map((file) => joinUnlessAbsolute(word, relativePosixPath(root, file)));
}
