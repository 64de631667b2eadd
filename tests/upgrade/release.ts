// The released version, built from this repository's history with today's node_modules.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { usesSqlite13 } from '../../src/project/store/sqlite.ts';
import { output } from '../commands/install/machine.ts';
import { ROOT } from '../support/environment.ts';
import { put, scratchDir } from '../support/scratch.ts';

const RELEASE = 'ef32949996fd18cc417c20cf0654ee3511cf6261';
const TOKENS = 'src/secrets/tokens.ts';
const MODULES = join(ROOT, 'node_modules');

/** False in a shallow clone, or in a copy with no history. */
export const hasRelease = spawnSync('git', ['cat-file', '-e', `${RELEASE}^{commit}`], { cwd: ROOT }).status === 0;

/** Gives the path of its `strut`. */
export function buildRelease(): string {
  const dir = scratchDir();
  output('git', ['archive', '--output', join(dir, 'release.tar'), RELEASE]);
  output('tar', ['-xf', 'release.tar'], dir);
  // secretlint is no dependency any more. It only ruled out some tokens, which changes nothing that is stored.
  const tokens = readFileSync(join(dir, TOKENS), 'utf8');
  put(dir, { [TOKENS]: tokens.replace(/^ +confirm: secretlint.*\n/gm, '') });
  if (usesSqlite13) borrowWithSqlite13(join(dir, 'node_modules'));
  else symlinkSync(MODULES, join(dir, 'node_modules'));
  output(process.execPath, ['--import', 'tsx', 'scripts/build.ts'], dir);
  return join(dir, 'dist', 'strut.js');
}

/** The release knows only better-sqlite3 12, which is not built for a recent Node. There it gets 13, laid out as 12 is. */
function borrowWithSqlite13(modules: string): void {
  const [from, to] = [join(MODULES, 'better-sqlite3-13'), join(modules, 'better-sqlite3')];
  mkdirSync(modules);
  for (const name of readdirSync(MODULES).filter((name) => name !== 'better-sqlite3'))
    symlinkSync(join(MODULES, name), join(modules, name));
  const prebuilt = output(process.execPath, ['-p', "require('./lib/binding').getPrebuildPath()"], from).trim();
  cpSync(prebuilt, join(to, 'build/Release/better_sqlite3.node'));
  cpSync(join(from, 'lib'), join(to, 'lib'), { recursive: true });
  put(to, {
    'package.json': '{ "name": "better-sqlite3", "main": "lib/index.js" }',
    'lib/binding.js': "exports.getBinding = (given) => given ?? require('bindings')();",
  });
}
