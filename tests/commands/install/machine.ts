// A newcomer's machine, for the tests of installing and for `npm run bench:install`.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { bareEnv, CLAUDE, ROOT } from '../../support/environment.ts';

/** What the installer, npm and the hooks call. There is no python, make or compiler among them. */
const PROGRAMS = 'bash cat cp dirname env find git grep gzip mkdir nohup ps rm sed sh sleep tail tar uname';

export const output = (program: string, args: string[], cwd = ROOT): string =>
  execFileSync(program, args, { cwd, encoding: 'utf8' });

/** Those of the developer's npm settings that lead to their registry, and any `more`. None is a credential. */
export function registrySettings(...more: string[]): Record<string, string> {
  const config = JSON.parse(output('npm', ['config', 'list', '--json']));
  const names = ['registry', 'cafile', 'proxy', 'https-proxy', ...more].filter((name) => config[name]);
  return {
    ...Object.fromEntries(names.map((name) => [`npm_config_${name.replace('-', '_')}`, config[name]])),
    npm_config_update_notifier: 'false',
    npm_config_audit: 'false',
  };
}

/** Fills `bin` with that Node, its npm, the npm copy of Claude Code, and no means to compile. */
export function withoutCompiler(bin: string, node: string): string {
  mkdirSync(bin, { recursive: true });
  const dirs = (process.env.PATH ?? '').split(delimiter);
  for (const name of PROGRAMS.split(' ')) {
    const found = dirs.map((dir) => join(dir, name)).find(existsSync);
    if (found) symlinkSync(found, join(bin, name));
  }
  for (const [name, path] of Object.entries({ node, npm: join(dirname(node), 'npm'), claude: CLAUDE }))
    symlinkSync(path, join(bin, name));
  return bin;
}

/** Makes `dir` a repository with this checkout's files, and nothing built or installed. */
export function cloneInto(dir: string): string {
  const files = output('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']).split('\0');
  for (const file of files.filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, file), join(dir, file));
  }
  const commit = 'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm strut';
  execFileSync('sh', ['-c', commit], { cwd: dir, env: bareEnv(dir) });
  return dir;
}

/** Each way to install, as a line to run in a fresh clone. The tarball is in `$TARBALL`. */
export const WAYS = {
  'install.sh': 'bash install.sh',
  tarball: 'npm install -g "$TARBALL" && strut install',
  'git URL': 'npm install -g "git+file://$PWD" && strut install',
  // The last command is what the plugin's first session runs.
  plugin: `export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
    claude plugin marketplace add "$PWD" && claude plugin install strut@strut &&
    sh ~/.claude/plugins/cache/strut/strut/*/src/commands/install/shell/plugin-setup.sh`,
};
