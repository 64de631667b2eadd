// What all runners share in a focused run, which wants only the tests' results, and perhaps only those of some files.
import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isWithin, listDir, readText, resolveRealPath, statOf } from '../../../../shared/files.ts';
import { FOCUS_FILE, type Focus } from '../report-format.ts';

/** Null unless this run is focused. */
export const focus: Focus | null = JSON.parse(readFileSync(join(__dirname, FOCUS_FILE), 'utf8'));

const files = focus?.files && new Set(focus.files);
const compiledNames = new Set(focus?.files?.map((file) => /([^/]+)\.[cm]?tsx?$/.exec(file)?.[1]));

/** Whether the tests in this file should run. A selected TypeScript file also selects what it is compiled to. */
export function isSelected(path: string): boolean {
  if (!files || files.has(resolve(path)) || files.has(resolveRealPath(resolve(path)))) return true;
  return /\.[cm]?js$/.test(path) && compiledNames.has(basename(path).replace(/\.\w+$/, ''));
}

/** The nearest folder, from `dir` upwards, that has the entry `name`. */
export function folderWith(name: string, dir: string): string | undefined {
  if (statOf(join(dir, name))) return dir;
  return dirname(dir) === dir ? undefined : folderWith(name, dirname(dir));
}

const CONFIG_FILE = /^(package\.json|\.mocharc|(vite|vitest|jest)\.)/;
/** A glob or a root that leads out of the configuration's folder. */
const LEADS_OUTSIDE = /\.\.\/[^'"\s]*\*|\b(roots?|rootDir|dir|projects|spec)\b["']?:\s*(\[[^\]]*|.*)\.\.['"/]/;

/** Whether a JavaScript runner that starts here cannot reach a selected file, as all are in other packages. */
export function isInUnselectedPackage(): boolean {
  const here = resolve();
  const isElsewhere = (file: string) => {
    if (/\.(py|go|rb|rs|java|kt)$/.test(file)) return true;
    const owner = folderWith('package.json', dirname(file));
    return owner !== undefined && !isWithin(here, file) && !isWithin(owner, here);
  };
  if (!focus?.files?.every(isElsewhere) || process.argv.slice(2).some((arg) => /(^|=)(\.\.|\/)/.test(arg)))
    return false;
  return !listDir(here).some(({ name }) => CONFIG_FILE.test(name) && LEADS_OUTSIDE.test(readText(name) ?? ''));
}

/** Makes this process exit with 0 if `condition` then holds. Its `exit` listeners still see the real code. */
export function exitWithZero(condition = () => true): void {
  const target = process as unknown as { emit(...args: unknown[]): boolean; reallyExit(code: number): void };
  const { emit, reallyExit } = target;
  target.emit = function (...args) {
    const result = emit.apply(this, args);
    if (args[0] === 'exit' && condition()) process.exitCode = 0;
    return result;
  };
  target.reallyExit = (code) => reallyExit.call(process, condition() ? 0 : code);
}
