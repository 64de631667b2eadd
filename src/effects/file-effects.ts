// Helpers that turn a program's arguments into reads, writes and deletes.
import { relativePosixPath } from '../shared/files.ts';
import type { WriteEffect } from './effect.ts';
import { concatLazyText, lazyTextOf } from './lazy-text.ts';
import { isKnown, type LazyText, type ProgramCall, UNKNOWN } from './program-call.ts';
import { entryText } from './virtual-disk.ts';

const DEVICE = /^\/(dev\/(?!shm\/)|proc\/self\/fd\/)/;
const STDIN = new Set(['-', '/dev/stdin', '/dev/fd/0']);
/** A path such as `src/$name.js`. Its folder and extension are enough for the gates to classify it. */
const PARTLY_KNOWN = /^[^\0].*\.\w+$/s;

const MAX_FILE_RUNS = 2000;

/** The first 2,000 of the items that a program handles one by one. More make it opaque. */
export function withinLimit<T>(call: ProgramCall, items: T[]): T[] {
  if (items.length > MAX_FILE_RUNS) call.markOpaque();
  return items.slice(0, MAX_FILE_RUNS);
}

export const isFolderArg = (call: ProgramCall, word: string): boolean => entryForArg(call, word)?.type === 'folder';

export function entryForArg(call: ProgramCall, word: string) {
  const path = call.locate(word);
  return path ? call.disk.lookup(path) : undefined;
}

export function realPathForArg(call: ProgramCall, word: string): string | undefined {
  const path = call.locate(word);
  return path && call.disk.realPath(path);
}

/** The path that a program is about to change. A word that is not fully known makes the run opaque. */
export function resolveWriteTarget(call: ProgramCall, word: string): string | undefined {
  if (!word || DEVICE.test(word)) return undefined;
  const path = call.locate(!isKnown(word) && PARTLY_KNOWN.test(word) ? word.replace(/\0+/g, '*') : word);
  if (!path || !isKnown(word)) call.markOpaque();
  return path;
}

export function emitWrite(
  call: ProgramCall,
  word: string,
  content?: string,
  more?: Pick<WriteEffect, 'reformats' | 'appends'>,
): void {
  const path = resolveWriteTarget(call, word);
  if (!path || isFolderArg(call, word)) return;
  const real = call.disk.realPath(path);
  if (!DEVICE.test(real)) call.emit({ kind: 'write', path: real, content, ...more });
}

export async function emitAppend(call: ProgramCall, word: string, more: string | undefined): Promise<void> {
  const entry = entryForArg(call, word);
  const whole = concatLazyText([lazyTextOf(entry ? (entryText(entry) ?? UNKNOWN) : ''), lazyTextOf(more)]);
  emitWrite(call, word, more === undefined ? undefined : await whole(), { appends: true });
}

export function emitDelete(call: ProgramCall, word: string, recursive = false): void {
  const path = resolveWriteTarget(call, word);
  if (!path || (!recursive && call.disk.lstat(path)?.type === 'folder')) return;
  if (!recursive && word.includes('*') && !entryForArg(call, word)) return; // a glob that matched nothing
  call.emit({ kind: 'delete', path: call.disk.realPathNoFollow(path), ...(recursive && { recursive }) });
}

/** A file's text at this point of the command line. Unlike `emitRead`, it records no effect. */
export function peekContent(call: ProgramCall, word: string): LazyText {
  if (STDIN.has(word)) return call.stdin;
  const entry = entryForArg(call, word);
  return word === '/dev/null' ? lazyTextOf('') : async () => entryText(entry);
}

/** The text of a script that this command line wrote. A script already on disk is opaque, like any program. */
export async function newScriptText(call: ProgramCall, word: string): Promise<string | undefined> {
  return word !== '/dev/stdin' && entryForArg(call, word)?.diskPath ? undefined : peekContent(call, word)();
}

export function emitRead(call: ProgramCall, word: string, { unseen = false } = {}): LazyText {
  const path = STDIN.has(word) || DEVICE.test(word) ? undefined : realPathForArg(call, word);
  if (path) call.emit({ kind: 'read', path, ...(unseen && { unseen }) });
  return peekContent(call, word);
}

/** Reads the named files or, if there are none, standard input. */
export const emitReadsOrStdin = (call: ProgramCall, words: string[]): LazyText =>
  words.length ? concatLazyText(words.map((word) => emitRead(call, word))) : call.stdin;

export const joinUnlessAbsolute = (folder: string | undefined, name: string): string =>
  folder && !name.startsWith('/') ? `${folder.replace(/\/$/, '')}/${name}` : name;

/** The files under a folder argument, each prefixed with that argument. For any other argument, just itself. */
export function filesUnder(call: ProgramCall, word: string): string[] {
  const path = call.locate(word);
  if (!path || !isFolderArg(call, word)) return [word];
  const root = call.disk.realPath(path);
  return [...call.disk.walkFiles(root)].map((file) => joinUnlessAbsolute(word, relativePosixPath(root, file)));
}
