import { symlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { statOf } from '../base/files.ts';
import type { Code } from './code.ts';
import { DEPENDENCY_FOLDERS } from './stacks/index.ts';

/** Links the dependencies installed under `from` into another copy of the project. Gives the paths that it linked. */
export async function lendDependencies(from: string, to: string, code: Code): Promise<string[]> {
  const folders = new Set(['.', ...code.folders().find('package.json').keys()]);
  for (const { folder } of await code.commands('test')) folders.add(folder);
  const paths = [...folders].flatMap((folder) => DEPENDENCY_FOLDERS.map((name) => posix.join(folder, name)));
  const lacking = paths.filter((path) => statOf(join(from, path)) && !statOf(join(to, path)));
  for (const path of lacking) symlinkSync(join(from, path), join(to, path), 'junction');
  return lacking;
}
