import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { bareEnv, ROOT } from '../support/environment.ts';
import { exec, scratchDir } from '../support/scratch.ts';

const ADDON = 'build/Release/better_sqlite3.node';
const SQLITE = join(ROOT, 'node_modules', 'better-sqlite3');

const output = (program: string, args: string[], cwd = ROOT) => execFileSync(program, args, { cwd, encoding: 'utf8' });

/** The developer's registry and download cache, and none of their credentials. */
function registrySettings(): [string, string][] {
  const config = JSON.parse(output('npm', ['config', 'list', '--json']));
  const names = ['registry', 'cache', 'cafile', 'proxy', 'https-proxy'].filter((name) => config[name]);
  return names.map((name) => [`npm_config_${name.replace('-', '_')}`, config[name]]);
}

/** The addon that is built here, in the form in which its installer takes a prebuilt one. That spares each compile. */
function prebuilds(): string {
  const dir = scratchDir();
  const { version } = JSON.parse(readFileSync(join(SQLITE, 'package.json'), 'utf8'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  output('tar', ['-czf', join(dir, name), ADDON], SQLITE);
  return dir;
}

const SETTINGS = {
  ...Object.fromEntries(registrySettings()),
  npm_config_better_sqlite3_local_prebuilds: prebuilds(),
  npm_config_prefer_offline: 'true',
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
};

/** A repository with this checkout's files, and nothing built or installed. */
export function freshClone(): string {
  const dir = join(scratchDir(), 'strut');
  const files = output('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
  for (const file of files.filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, file), join(dir, file));
  }
  const commit = 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm strut';
  execFileSync('sh', ['-c', commit], { cwd: dir, env: bareEnv(dir) });
  return dir;
}

/** A person's terminal, where npm's global packages go under their HOME and strut's launchers come first on PATH. */
export function terminal(home: string) {
  // npm reads `$HOME` in a setting as a variable, so the prefix lies elsewhere.
  const prefix = join(scratchDir(), 'npm prefix');
  const PATH = [join(home, '.local', 'bin'), join(prefix, 'bin'), process.env.PATH].join(delimiter);
  const env = { ...SETTINGS, PATH, npm_config_prefix: prefix };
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
