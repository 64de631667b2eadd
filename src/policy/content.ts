// The files by which a project steers strut, which count in full only once a person trusts them.
import { join } from 'node:path';
import { statOf } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { POLICY_NAMES } from './load.ts';
import { MODULES_FOLDER, type SourceFile, sourcesIn, sourceText } from './module-folder.ts';

export interface ProjectContent {
  files: SourceFile[];
  /** The part of `files` that is in the folder of modules, by its paths there. Undefined past the limits. */
  modules: SourceFile[] | undefined;
  digest: string;
}

export function projectContent(root: string): ProjectContent {
  const policies = POLICY_NAMES.filter((path) => statOf(join(root, path)));
  const modules = sourcesIn(join(root, MODULES_FOLDER));
  const files = [
    ...policies.map((path) => ({ path, text: sourceText(join(root, path)) })),
    ...(modules ?? [{ path: '', text: '' }]).map(({ path, text }) => ({ path: `${MODULES_FOLDER}/${path}`, text })),
  ];
  return { files, modules, digest: sha256(JSON.stringify(files)) };
}
