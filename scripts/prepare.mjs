// npm runs this before it packs strut, and in its own clone of a git URL. In both cases, node_modules may be missing.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const { env } = process;

/**
 * For `npm install -g GIT_URL`, npm runs a second npm in its clone, which inherits `-g`. That one moves aside the folder
 * that the first is filling, and links the clone in its place: a link to nothing, once the clone is deleted.
 */
function undoLinkToClone() {
  if (!env._PACOTE_NO_PREPARE_ || !env.npm_config_global_prefix) return false;
  const packages = join(env.npm_config_global_prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules');
  const link = join(packages, 'strut');
  if (!existsSync(link) || !lstatSync(link).isSymbolicLink() || realpathSync(link) !== realpathSync('.')) return false;

  const aside = readdirSync(packages).find((name) => /^\.strut-\w{8}$/.test(name));
  rmSync(link);
  if (aside) renameSync(join(packages, aside), link);
  else mkdirSync(link);
  // The first npm has meanwhile unpacked the dependencies through the link, and so into the clone.
  if (existsSync('node_modules')) cpSync('node_modules', join(link, 'node_modules'), { recursive: true });
  return true;
}

/** All output goes to standard error, so that it does not corrupt that of `npm pack --json`. */
function run(...args) {
  const { status } = spawnSync(process.execPath, args, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

// After undoing the link there is no need to build: the first npm runs this script again.
if (!undoLinkToClone()) {
  run('scripts/dependencies.mjs');
  run('--import', 'tsx', 'scripts/build.ts');
}
