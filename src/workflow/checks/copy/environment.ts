// Environment variables that keep the tools in a copy from reading or changing the original.

import { delimiter, dirname, join } from 'node:path';
import type { Env } from '../../../shared/caller.ts';
import { CLIENT_ENV } from '../../../shared/client-env.ts';
import { readText } from '../../../shared/files.ts';
import type { PathRelocator } from './path-relocator.ts';

/** Set by an outer git command or shell, and so about the original. */
const DROPPED = /^(GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY)|OLDPWD|PWD)$/;
/** Never relocated: the person's settings and strut's state stay where they are, even if the project is HOME. */
const UNCHANGED = new RegExp(`^(HOME|${CLIENT_ENV.configDir}|XDG_\\w+)$`);

/** pnpm reads the first prefix up to version 10, and the second from 11. */
const pnpmSetting = (name: string, value: string): Env => ({
  [`npm_config_${name}`]: value,
  [`pnpm_config_${name}`]: value,
});

/** The same variables, with each path into the original changed to point into the copy. */
export function relocatedEnv(env: Env, relocator: PathRelocator): Env {
  const kept = Object.entries(env).filter(([name]) => !DROPPED.test(name));
  return Object.fromEntries(
    kept.map(([name, value]) => [name, value && !UNCHANGED.test(name) ? relocator.relocateText(value) : value]),
  );
}

/** The variables that a virtual environment's `activate` script sets. */
export const activatedVenvEnv = (venv: string, { PATH }: Env): Env => ({
  VIRTUAL_ENV: venv,
  PATH: [join(venv, 'bin'), PATH].join(delimiter),
});

/** uv and Yarn can hard-link packages from a shared store, so an edit in the copy would reach the person's files. */
export const NO_HARD_LINKS_ENV: Env = { UV_LINK_MODE: 'copy', YARN_NM_MODE: 'classic' };

/** Turns off pnpm's hard links too. It also pins the store, as pnpm would remove `node_modules` if it chose another. */
export function pnpmEnv(root: string, mayInstall: boolean): Env {
  const installState = readText(join(root, 'node_modules', '.modules.yaml'));
  if (installState === undefined) return {};
  const store = /^\s*"?storeDir"?: *["']?(.+?)["']?,?$/m.exec(installState)?.[1];
  return {
    ...pnpmSetting('package_import_method', 'clone-or-copy'),
    ...(store && pnpmSetting('store_dir', dirname(store))),
    ...(!mayInstall && pnpmSetting('verify_deps_before_run', 'false')),
  };
}

/** Overrides any shared target folder that the person has set, which would mix the copy's build with the person's. */
export const cargoEnv = (target: string): Env => ({ CARGO_TARGET_DIR: target, CARGO_BUILD_BUILD_DIR: target });
