// The variables under which tools in a copy stay in it.

import { delimiter, dirname, join } from 'node:path';
import type { Env } from '../../../shared/caller.ts';
import { CLIENT_ENV } from '../../../shared/client-env.ts';
import { readText } from '../../../shared/files.ts';
import type { PathRelocator } from './path-relocator.ts';

/** Left by an outer git command or shell. */
const DROPPED = /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)|OLDPWD|PWD)$/;
/** The person's settings and strut's own state stay where they are, even in a repository of dotfiles. */
const UNCHANGED = new RegExp(`^(HOME|${CLIENT_ENV.configDir}|XDG_\\w+)$`);

/** pnpm reads the first prefix up to version 10, and the second from 11. */
const pnpmSetting = (name: string, value: string): Env => ({
  [`npm_config_${name}`]: value,
  [`pnpm_config_${name}`]: value,
});

export function relocatedEnv(env: Env, relocation: PathRelocator): Env {
  const kept = Object.entries(env).filter(([name]) => !DROPPED.test(name));
  return Object.fromEntries(
    kept.map(([name, value]) => [name, value && !UNCHANGED.test(name) ? relocation.relocateText(value) : value]),
  );
}

/** As its `activate` script would. */
export const activatedVenvEnv = (venv: string, { PATH }: Env): Env => ({
  VIRTUAL_ENV: venv,
  PATH: [join(venv, 'bin'), PATH].join(delimiter),
});

/** By default these install hard links to a store, whose files the person's own dependencies share. */
export const NO_HARD_LINKS_ENV: Env = { UV_LINK_MODE: 'copy', YARN_NM_MODE: 'classic' };

/** The same for pnpm, which would also want to remove `node_modules` if it picked another store for the copy's disk. */
export function pnpmEnv(root: string, mayInstall: boolean): Env {
  const record = readText(join(root, 'node_modules', '.modules.yaml'));
  if (record === undefined) return {};
  const store = /^\s*"?storeDir"?: *["']?(.+?)["']?,?$/m.exec(record)?.[1];
  return {
    ...pnpmSetting('package_import_method', 'clone-or-copy'),
    ...(store && pnpmSetting('store_dir', dirname(store))),
    ...(!mayInstall && pnpmSetting('verify_deps_before_run', 'false')),
  };
}

/** A target folder that is shared, by a variable or by Cargo's settings, would mix the copy's build with the person's. */
export const cargoEnv = (target: string): Env => ({ CARGO_TARGET_DIR: target, CARGO_BUILD_BUILD_DIR: target });
