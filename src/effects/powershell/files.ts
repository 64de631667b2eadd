import { posix } from 'node:path';
import { isKnown } from '../call.ts';
import { glob } from '../glob.ts';
import { hasWildcard, patternOf, quotePattern } from '../pattern.ts';
import { appendFile, isFolder, writeFile } from '../programs/files.ts';
import type { Use } from './cmdlet.ts';
import { type Item, joined, type Session, textOf } from './session.ts';

/** Drives that hold no files, and Windows's null device. */
const NO_FILE = /^((env|variable|function|alias|cert|hk(lm|cu)):|nul$)/i;

/** Writes each item as a line or, with `exact`, as it is. */
export async function save({ call }: Session, path: string, items: Item[], { append = false, exact = false } = {}) {
  if (NO_FILE.test(path)) return;
  const text = exact || !items.length ? joined(items, '') : `${joined(items, '\n')}\n`;
  await (append ? appendFile : writeFile)(call, path, /^\s*\0[\0\s]*$/.test(text) ? undefined : text);
}

/** The paths that a cmdlet is given, or else piped, with wildcards expanded. */
export function namedPaths({ session, given, input }: Use): string[] {
  const spelled = (items: Item[]) =>
    items.map((item) => session.path(textOf(item))).filter((path) => !NO_FILE.test(path));
  const patterns = given.items('Path');
  if (!patterns) return spelled(given.items('LiteralPath') ?? input ?? []);
  return spelled(patterns).flatMap((path) => {
    const pattern = path.replace(/[()|]/g, quotePattern);
    return isKnown(path) && hasWildcard(pattern) ? glob(pattern, session.call, { dot: given.isOn('Force') }) : path;
  });
}

/** Keeps the paths that `-Filter`, `-Include` and `-Exclude` let through. */
export function filtered(paths: string[], { given }: Use): string[] {
  const matcher = (name: string, otherwise: boolean) => {
    const patterns = given.items(name)?.map((item) => patternOf(textOf(item), 'i'));
    return (path: string) => patterns?.some((pattern) => pattern?.test(posix.basename(path))) ?? otherwise;
  };
  const [filter, include, exclude] = [matcher('Filter', true), matcher('Include', true), matcher('Exclude', false)];
  return paths.filter((path) => filter(path) && include(path) && !exclude(path));
}

export const pathsOf = (use: Use): string[] => filtered(namedPaths(use), use);

/** What is in a folder, or a file itself. */
export function childrenOf(path: string, { session: { call }, given }: Use): string[] {
  if (!isFolder(call, path)) return [path];
  return glob(`${quotePattern(path)}/${given.isOn('Recurse') ? '**/' : ''}*`, call, { dot: given.isOn('Force') });
}
