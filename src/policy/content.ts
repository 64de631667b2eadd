// The files by which a project steers strut, which count in full only once a person trusts them.
import { join } from 'node:path';
import { pathFrom, readText, statOf, walk } from '../base/files.ts';
import { sha256 } from '../base/hash.ts';
import { POLICY_NAMES } from './load.ts';

export const MODULES_FOLDER = '.strut/modules';

export interface ProjectContent {
  files: { path: string; text: string }[];
  digest: string;
}

export function projectContent(root: string): ProjectContent {
  const files = [...POLICY_NAMES.map((name) => join(root, name)), ...[...walk(join(root, MODULES_FOLDER))].sort()]
    .filter((path) => statOf(path))
    // Worktrees of one repository may differ in their line ends alone.
    .map((path) => ({ path: pathFrom(root, path), text: (readText(path) ?? '').replaceAll('\r\n', '\n') }));
  return { files, digest: sha256(JSON.stringify(files)) };
}
