import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../../support/environment.ts';
import { checkoutOf, Home, pathWith } from '../../support/home.ts';
import { exec, put } from '../../support/scratch.ts';

const SOURCES = [
  'install.sh',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'scripts',
  'src',
  'modules',
  'workflows',
];

const installSh = (home: Home, clone: string, ...args: string[]) =>
  exec('bash', [join(clone, 'install.sh'), ...args], { home: home.dir });

test('builds and installs a copy that outlives the clone', async () => {
  const home = new Home();
  const clone = checkoutOf(...SOURCES);
  expect(await installSh(home, clone, '--check')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not installed'),
  });
  expect(await installSh(home, clone)).toMatchObject({ code: 0, stderr: '' });
  rmSync(clone, { recursive: true });

  expect((await home.writeOnMain()).gates).toContain('branch');
  const unbuilt = checkoutOf('install.sh', 'src/commands/install/shell');
  const bare = { home: home.dir, env: { PATH: await pathWith('node', 'git', 'sh', 'bash', 'cat', 'dirname', 'ps') } };
  expect((await exec('bash', [join(unbuilt, 'install.sh'), '--check'], bare)).code).toBe(0);
  expect((await installSh(home, unbuilt, '--uninstall', '--purge')).code).toBe(0);
  expect(existsSync(home.strutDir)).toBe(false);
});

test.each(['--purge', '--frobnicate'])('%s is bad usage', async (flag) => {
  expect(await installSh(new Home(), ROOT, flag)).toMatchObject({ code: 2, stderr: expect.stringContaining('Usage') });
});

describe('dependencies', () => {
  const packages = {
    '': {},
    'node_modules/lib': { version: '2.0.0' },
    'node_modules/vitest': { version: '1.0.0', dev: true },
  };
  const installed = (name: string, version: string) => ({
    [`node_modules/${name}/package.json`]: JSON.stringify({ version }),
  });
  const NPM = `#!/bin/sh
echo "$1 $2" >>"$HOME/asked"
/bin/mkdir -p node_modules
`;
  const WITH_TOOLS = 'ci --ignore-scripts\nrebuild vitest';

  /** What npm is asked to do. It only takes a note here, since the real one would need the registry. */
  async function npmCall(files: Record<string, string> | 'linked', args: string[]): Promise<string> {
    const clone = checkoutOf('scripts/dependencies.mjs');
    if (files !== 'linked') {
      rmSync(join(clone, 'node_modules'));
      put(clone, files);
    }
    put(clone, {
      'package-lock.json': JSON.stringify({ packages }),
      'package.json': JSON.stringify({
        devDependencies: { lib: '2', vitest: '1' },
        allowScripts: { lib: false, vitest: true },
      }),
      asked: '',
      'bin/npm': NPM,
    });
    chmodSync(join(clone, 'bin/npm'), 0o755);
    const launch = { home: clone, env: { PATH: join(clone, 'bin') } };
    expect((await exec(process.execPath, ['scripts/dependencies.mjs', ...args], launch)).code).toBe(0);
    return readFileSync(join(clone, 'asked'), 'utf8').trim();
  }

  test.each<[string, Record<string, string> | 'linked', string[], string]>([
    ['a fresh clone', {}, [], 'ci --ignore-scripts'],
    ['up to date', installed('lib', '2.0.0'), [], ''],
    ['outdated', installed('lib', '1.0.0'), [], 'ci --ignore-scripts'],
    ['an outdated dev install', { ...installed('lib', '1.0.0'), ...installed('vitest', '1.0.0') }, [], WITH_TOOLS],
    ['--dev after a plain install', installed('lib', '2.0.0'), ['--dev'], WITH_TOOLS],
    ['a linked node_modules', 'linked', ['--dev'], ''],
  ])('%s', async (_, files, args, call) => {
    expect(await npmCall(files, args)).toBe(call);
  });
});
