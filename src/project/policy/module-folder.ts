// Lists and reads the files in a folder of custom modules.
import { join } from 'node:path';
import { listDir, readText, resolveRealPath, statOf } from '../../shared/files.ts';

export const MODULES_FOLDER = '.strut/modules';
export const SCRIPT_EXTENSION = /\.[cm]?[jt]s$/;

const MAX_ENTRIES = 500;
const MAX_BYTES = 4 << 20;
export const MODULE_FOLDER_LIMITS = `${MAX_ENTRIES} files or 4 MiB`;

/** No module can import these, so changing them needs no new trust. */
const IGNORED_NAME = /^(?:[.#].*|.*~|node_modules|tsconfig\.json|.*\.d\.[cm]?ts|.*\.cases\.ya?ml)$/;
const HELPER_OR_TEST = /^_|\.(?:test|spec)\.\w+$/;

export interface ModuleSource {
  /** With forward slashes. */
  path: string;
  text: string;
}

export const moduleFolders = (root: string, strutDir: string): [global: string, project: string] => [
  join(strutDir, 'modules'),
  join(root, MODULES_FOLDER),
];

/** Normalises line endings, so that worktrees which differ only in those share their trust. */
export const readModuleSource = (path: string): string => (readText(path) ?? '').replaceAll('\r\n', '\n');

const namesIn = (dir: string): string[] => listDir(dir).flatMap(({ name }) => (IGNORED_NAME.test(name) ? [] : name));

/** The ids that a folder's modules could have, without reading them. */
export function moduleNamesIn(dir: string): string[] {
  const isImportable = (name: string) => SCRIPT_EXTENSION.test(name) || statOf(join(dir, name))?.isDirectory();
  const names = namesIn(dir).filter((name) => !HELPER_OR_TEST.test(name) && isImportable(name));
  return names.map((name) => name.replace(SCRIPT_EXTENSION, ''));
}

/** Links are followed, so trust covers their targets' content. Undefined if the folder exceeds the limits. */
export function readModuleSources(dir: string): ModuleSource[] | undefined {
  const paths = namesIn(dir);
  const files: string[] = [];
  let bytes = 0;
  for (const path of paths) {
    const stats = statOf(join(dir, path));
    if (stats?.isDirectory()) paths.push(...namesIn(join(dir, path)).map((name) => `${path}/${name}`));
    else if (stats) files.push(path);
    bytes += stats?.isFile() ? stats.size : 0;
    if (paths.length > MAX_ENTRIES || bytes > MAX_BYTES) return undefined;
  }
  return files.sort().map((path) => ({ path, text: readModuleSource(join(dir, path)) }));
}

/** The real paths of a folder and its files, which are often links into a repository of dotfiles. */
export const moduleRealPaths = (dir: string): string[] =>
  ['', ...(readModuleSources(dir) ?? []).map(({ path }) => path)].map((path) => resolveRealPath(join(dir, path)));

const importPathOf = (path: string): string => path.replace(SCRIPT_EXTENSION, '').replace(/\/index$/, '');

/** Each `NAME.ts` or `NAME/index.ts`, except a helper: a file that another imports and that defines no module. */
export function findModuleEntries(files: ModuleSource[]): { id: string; path: string }[] {
  const imports = files.flatMap(({ text }) => [...text.matchAll(/['"]\.\.?\/([^'"\n]+)['"]/g)]);
  const imported = new Set(imports.map(([, path = '']) => importPathOf(path)));
  return files.flatMap(({ path, text }) => {
    const id = importPathOf(path);
    const isHelper = HELPER_OR_TEST.test(path) || (imported.has(id) && !text.includes('defineModule'));
    return SCRIPT_EXTENSION.test(path) && !id.includes('/') && !isHelper ? { id, path } : [];
  });
}
