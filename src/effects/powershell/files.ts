import { posix } from 'node:path';
import { glob } from '../glob.ts';
import { isKnown } from '../program-call.ts';
import { emitAppend, emitWrite, isFolderArg } from '../programs/file-effects.ts';
import { hasWildcard, patternToRegExp, quotePattern } from '../shell-pattern.ts';
import type { CmdletCall } from './cmdlet.ts';
import { itemText, joinItems, type PipelineItem, type PowerShellSession } from './session.ts';

/** Drives that hold no files, and Windows's null device. */
const NO_FILE = /^((env|variable|function|alias|cert|hk(lm|cu)):|nul$)/i;

/** Writes each item as a line or, with `exact`, as it is. */
export async function writeItems(
  { call }: PowerShellSession,
  path: string,
  items: PipelineItem[],
  { append = false, exact = false } = {},
) {
  if (NO_FILE.test(path)) return;
  const text = exact || !items.length ? joinItems(items, '') : `${joinItems(items, '\n')}\n`;
  await (append ? emitAppend : emitWrite)(call, path, /^\s*\0[\0\s]*$/.test(text) ? undefined : text);
}

/** The paths that a cmdlet is given, or else piped, with wildcards expanded. */
export function expandedPaths({ session, parameters: given, input }: CmdletCall): string[] {
  const spelled = (items: PipelineItem[]) =>
    items.map((item) => session.normalizePath(itemText(item))).filter((path) => !NO_FILE.test(path));
  const patterns = given.items('Path');
  if (!patterns) return spelled(given.items('LiteralPath') ?? input ?? []);
  return spelled(patterns).flatMap((path) => {
    const pattern = path.replace(/[()|]/g, quotePattern);
    return isKnown(path) && hasWildcard(pattern) ? glob(pattern, session.call, { dot: given.isOn('Force') }) : path;
  });
}

/** Keeps the paths that `-Filter`, `-Include` and `-Exclude` let through. */
export function applyPathFilters(paths: string[], { parameters: given }: CmdletCall): string[] {
  const matcher = (name: string, otherwise: boolean) => {
    const patterns = given.items(name)?.map((item) => patternToRegExp(itemText(item), 'i'));
    return (path: string) => patterns?.some((pattern) => pattern?.test(posix.basename(path))) ?? otherwise;
  };
  const [filter, include, exclude] = [matcher('Filter', true), matcher('Include', true), matcher('Exclude', false)];
  return paths.filter((path) => filter(path) && include(path) && !exclude(path));
}

export const filteredPaths = (use: CmdletCall): string[] => applyPathFilters(expandedPaths(use), use);

/** What is in a folder, or a file itself. */
export function childPaths(path: string, { session: { call }, parameters: given }: CmdletCall): string[] {
  if (!isFolderArg(call, path)) return [path];
  return glob(`${quotePattern(path)}/${given.isOn('Recurse') ? '**/' : ''}*`, call, { dot: given.isOn('Force') });
}
