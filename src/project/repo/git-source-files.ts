// The files that git reads for refs, settings and ignore rules, so that its answers can be cached until one changes.

import { dirname, join, posix, resolve } from 'node:path';
import { type Env, homeDir } from '../../shared/caller.ts';
import { listDir } from '../../shared/files.ts';
import type { WorktreeLocation } from './find-worktree.ts';
import type { GitSetting } from './git/git-output.ts';

/** Beyond this many, loose refs are watched only through their folders. Git updates a ref by a rename, which shows there. */
const MAX_LOOSE_REFS = 64;

/** A folder or a file, and all beneath it. */
export function* pathAndDescendants(path: string): Generator<string> {
  yield path;
  for (const entry of listDir(path))
    yield* entry.isDirectory() ? pathAndDescendants(join(path, entry.name)) : [join(path, entry.name)];
}

export function* refFiles({ commonDir }: WorktreeLocation): Generator<string> {
  yield* [join(commonDir, 'packed-refs'), join(commonDir, 'reftable', 'tables.list')];
  const folders = [join(commonDir, 'refs', 'heads'), join(commonDir, 'refs', 'remotes')];
  let loose = 0;
  for (const folder of folders) {
    yield folder;
    for (const entry of listDir(folder)) {
      if (entry.isDirectory()) folders.push(join(folder, entry.name));
      else if (loose++ < MAX_LOOSE_REFS) yield join(folder, entry.name);
    }
  }
}

const userConfigFolder = (env: Env) => join(env.XDG_CONFIG_HOME || join(homeDir(env), '.config'), 'git');

const expandHome = (path: string, env: Env) => path.replace(/^~(?=\/)/, () => homeDir(env));

export const gitConfigFiles = ({ commonDir, gitDir }: WorktreeLocation, env: Env): string[] => [
  join(commonDir, 'config'),
  join(gitDir, 'config.worktree'),
  ...(env.GIT_CONFIG_GLOBAL
    ? [env.GIT_CONFIG_GLOBAL]
    : [join(homeDir(env), '.gitconfig'), join(userConfigFolder(env), 'config')]),
  env.GIT_CONFIG_SYSTEM || '/etc/gitconfig',
];

/** The files that one setting depends on: the file that holds it and, for an include, its target and HEAD. */
export function configFilesOfSetting({ root, gitDir }: WorktreeLocation, env: Env, setting: GitSetting): string[] {
  const { origin, key, value } = setting;
  const file = origin.startsWith('file:') ? [resolve(root, origin.slice('file:'.length))] : [];
  if (!/^include(if\..*)?\.path$/.test(key)) return file;
  return [...file, resolve(dirname(file[0] ?? root), expandHome(value, env)), join(gitDir, 'HEAD')];
}

/** Each file whose patterns may ignore `path`, with the folder that its patterns start from. */
export function gitIgnoreFiles({ root, commonDir }: WorktreeLocation, env: Env, path: string, excludes?: string) {
  const parts = path.split('/');
  const folders = parts.map((_, depth) => parts.slice(0, depth).join('/'));
  return [
    { file: excludes ? resolve(root, expandHome(excludes, env)) : join(userConfigFolder(env), 'ignore'), folder: '' },
    { file: join(commonDir, 'info', 'exclude'), folder: '' },
    ...folders.map((folder) => ({ file: join(root, posix.join(folder, '.gitignore')), folder })),
  ];
}
