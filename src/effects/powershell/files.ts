import { posix } from 'node:path';
import { emitAppend, emitWrite, isFolderArg } from '../file-effects.ts';
import { glob } from '../glob.ts';
import { isKnown } from '../program-call.ts';
import { hasWildcard, patternToRegExp, quotePattern } from '../shell-pattern.ts';
import type { CmdletCall } from './cmdlet.ts';
import { itemText, joinItems, type PipelineItem, type PowerShellSession } from './session.ts';

/** Drives that hold no files, and Windows's null device. */
const NOT_A_FILE = /^((env|variable|function|alias|cert|hk(lm|cu)):|nul$)/i;

/** Writes each item as a line or, with `exact`, without line breaks. */
export async function writeItems(
  { call }: PowerShellSession,
  path: string,
  items: PipelineItem[],
  { append = false, exact = false } = {},
) {
  if (NOT_A_FILE.test(path)) return;
  const text = exact || !items.length ? joinItems(items, '') : `${joinItems(items, '\n')}\n`;
  await (append ? emitAppend : emitWrite)(call, path, /^\s*\0[\0\s]*$/.test(text) ? undefined : text);
}

/** The paths from `-Path`, with wildcards expanded, else from `-LiteralPath`, else from the pipeline. */
export function expandedPaths({ session, parameters, input }: CmdletCall): string[] {
  const toPaths = (items: PipelineItem[]) =>
    items.map((item) => session.normalizePath(itemText(item))).filter((path) => !NOT_A_FILE.test(path));
  const patterns = parameters.items('Path');
  if (!patterns) return toPaths(parameters.items('LiteralPath') ?? input ?? []);
  return toPaths(patterns).flatMap((path) => {
    const pattern = path.replace(/[()|]/g, quotePattern);
    if (!isKnown(path) || !hasWildcard(pattern)) return path;
    return glob(pattern, session.call, { dot: parameters.isOn('Force') });
  });
}

/** Keeps the paths that `-Filter`, `-Include` and `-Exclude` let through. */
export function applyPathFilters(paths: string[], { parameters }: CmdletCall): string[] {
  const matcher = (name: string, otherwise: boolean) => {
    const patterns = parameters.items(name)?.map((item) => patternToRegExp(itemText(item), 'i'));
    return (path: string) => patterns?.some((pattern) => pattern?.test(posix.basename(path))) ?? otherwise;
  };
  const [filter, include, exclude] = [matcher('Filter', true), matcher('Include', true), matcher('Exclude', false)];
  return paths.filter((path) => filter(path) && include(path) && !exclude(path));
}

export const filteredPaths = (cmd: CmdletCall): string[] => applyPathFilters(expandedPaths(cmd), cmd);

/** A folder's contents, at every depth with `-Recurse`. For a file, the file itself. */
export function childPaths(path: string, { session: { call }, parameters }: CmdletCall): string[] {
  if (!isFolderArg(call, path)) return [path];
  const pattern = `${quotePattern(path)}/${parameters.isOn('Recurse') ? '**/' : ''}*`;
  return glob(pattern, call, { dot: parameters.isOn('Force') });
}
