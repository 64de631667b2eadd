import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from '../../support/environment.ts';
import { checkoutOf, Home } from '../../support/home.ts';
import { exec, put } from '../../support/scratch.ts';

test.each(['--purge', '--frobnicate'])('%s is bad usage', async (flag) => {
  const exit = await exec('bash', [join(ROOT, 'install.sh'), flag], { home: new Home().dir });
  expect(exit).toMatchObject({ code: 2, stderr: expect.stringContaining('Usage') });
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

test("the lock file names no registry, so npm uses each person's own", () => {
  expect(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});
