import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { devDependencies } from '../../../package.json';
import { ROOT } from '../../support/environment.ts';
import { exec, scratchDir } from '../../support/scratch.ts';
import { cloneInto, output, registrySettings } from './machine.ts';

export const ADDON = 'build/Release/better_sqlite3.node';
const SQLITE = join(ROOT, 'node_modules', 'better-sqlite3');

/** The addon that is built here, if any, in the form in which its installer takes a prebuilt one. That spares each compile. */
function prebuilds(): string {
  const dir = scratchDir();
  const version = devDependencies['better-sqlite3'];
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  if (existsSync(join(SQLITE, ADDON))) output('tar', ['-czf', join(dir, name), ADDON], SQLITE);
  return dir;
}

/** With these, npm works in a scratch HOME, from the developer's download cache. */
export const NPM_SETTINGS = {
  ...registrySettings('cache'),
  npm_config_better_sqlite3_local_prebuilds: prebuilds(),
  npm_config_prefer_offline: 'true',
  // Should it come to a compile, a quick one.
  CFLAGS: '-O0',
  CXXFLAGS: '-O0',
};

/** A repository with this checkout's files, and nothing built or installed. */
export const freshClone = (): string => cloneInto(join(scratchDir(), 'strut'));

/** A person's terminal, where npm's global packages go under their HOME and strut's launchers come first on PATH. */
export function terminal(home: string, programs = process.env.PATH) {
  // npm reads `$HOME` in a setting as a variable, so the prefix lies elsewhere.
  const prefix = join(scratchDir(), 'npm prefix');
  const PATH = [join(home, '.local', 'bin'), join(prefix, 'bin'), programs].join(delimiter);
  const env = { ...NPM_SETTINGS, PATH, npm_config_prefix: prefix };
  const run = (line: string, cwd?: string) => exec('bash', ['-c', line], { home, cwd, env, timeout: 500_000 });
  return {
    prefix,
    packageDir: join(prefix, 'lib', 'node_modules', 'strut'),
    run,
    /** Gives the output of a line that has to succeed. */
    async must(line: string, cwd?: string): Promise<string> {
      const { code, stdout, stderr } = await run(line, cwd);
      if (code !== 0) throw new Error(`\`${line}\` exited with ${code}:\n${stdout}${stderr}`);
      return stdout;
    },
  };
}
