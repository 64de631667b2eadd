// What a folder of modules holds.
import { join } from 'node:path';
import { listDir, readText, resolveRealPath, statOf } from '../../shared/files.ts';

export const MODULES_FOLDER = '.strut/modules';
export const SCRIPT_EXTENSION = /\.[cm]?[jt]s$/;

const MAX_ENTRIES = 500;
const MAX_BYTES = 4 << 20;
export const MODULE_FOLDER_LIMITS = `${MAX_ENTRIES} files or 4 MiB`;

/** No module can import these, so changing them needs no new trust. */
const LEFT_OUT = /^(?:[.#].*|.*~|node_modules|tsconfig\.json|.*\.d\.[cm]?ts|.*\.cases\.ya?ml)$/;
const NO_MODULE = /^_|\.(?:test|spec)\.\w+$/;

export interface ModuleSource {
  /** With forward slashes. */
  path: string;
  text: string;
}

export const moduleFolders = (root: string, strutDir: string): [global: string, project: string] => [
  join(strutDir, 'modules'),
  join(root, MODULES_FOLDER),
];

/** Worktrees of one repository may differ in their line ends alone. */
export const readModuleSource = (path: string): string => (readText(path) ?? '').replaceAll('\r\n', '\n');

const namesIn = (dir: string): string[] => listDir(dir).flatMap(({ name }) => (LEFT_OUT.test(name) ? [] : name));

/** The ids that a folder's modules could have, without reading them. */
export const moduleNamesIn = (dir: string): string[] =>
  namesIn(dir)
    .filter((name) => !NO_MODULE.test(name) && (SCRIPT_EXTENSION.test(name) || statOf(join(dir, name))?.isDirectory()))
    .map((name) => name.replace(SCRIPT_EXTENSION, ''));

/** Links are followed, so trust is in what they lead to. Undefined past the limits. */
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

/** Where a folder and the files in it really are, for they are often links into a repository of dotfiles. */
export const moduleRealPaths = (dir: string): string[] =>
  ['', ...(readModuleSources(dir) ?? []).map(({ path }) => path)].map((path) => resolveRealPath(join(dir, path)));

const withoutEnding = (path: string): string => path.replace(SCRIPT_EXTENSION, '').replace(/\/index$/, '');

/** Each `NAME.ts` or `NAME/index.ts`, but for one that defines no module and that another file imports. */
export function findModuleEntries(files: ModuleSource[]): { id: string; path: string }[] {
  const imports = files.flatMap(({ text }) => [...text.matchAll(/['"]\.\.?\/([^'"\n]+)['"]/g)]);
  const imported = new Set(imports.map(([, path = '']) => withoutEnding(path)));
  return files.flatMap(({ path, text }) => {
    const id = withoutEnding(path);
    const isHelper = imported.has(id) && !text.includes('defineModule');
    return SCRIPT_EXTENSION.test(path) && !id.includes('/') && !NO_MODULE.test(path) && !isHelper ? { id, path } : [];
  });
}
