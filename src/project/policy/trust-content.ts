// The files that `strut trust` covers: the project's policy and its modules.
import { join } from 'node:path';
import { statOf } from '../../shared/files.ts';
import { sha256 } from '../../shared/hash.ts';
import { POLICY_FILE_NAMES } from './load.ts';
import { MODULES_FOLDER, type ModuleSource, readModuleSource, readModuleSources } from './module-folder.ts';

export interface TrustContent {
  files: ModuleSource[];
  /** The module files among `files`, by their paths within the modules folder. Undefined if it exceeds the limits. */
  modules: ModuleSource[] | undefined;
  digest: string;
}

export function readTrustContent(root: string): TrustContent {
  const policies = POLICY_FILE_NAMES.filter((path) => statOf(join(root, path)));
  const modules = readModuleSources(join(root, MODULES_FOLDER));
  const files = [
    ...policies.map((path) => ({ path, text: readModuleSource(join(root, path)) })),
    ...(modules ?? [{ path: '', text: '' }]).map(({ path, text }) => ({ path: `${MODULES_FOLDER}/${path}`, text })),
  ];
  return { files, modules, digest: sha256(JSON.stringify(files)) };
}
