import { chmodSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findRunningResident } from '../../../src/hook/resident/address.ts';
import { mayBeKeyFile } from '../../../src/shared/secrets/key-files.ts';
import { shellQuote } from '../../../src/shared/text.ts';
import { ROOT } from '../../support/environment.ts';
import { Home, pathWith } from '../../support/home.ts';
import { exec, put, scratchDir } from '../../support/scratch.ts';

const FIND_NODE = join(ROOT, 'src/commands/install/shell/find-node.sh');

function rewrite(path: string, change: (text: string) => string): void {
  writeFileSync(path, change(readFileSync(path, 'utf8')));
}

const loseNode = (home: Home) =>
  rewrite(join(home.strutDir, 'current'), (line) => line.replace(/ \/.*/, ' /gone/node'));

function loseEveryNode(home: Home): void {
  loseNode(home);
  rewrite(join(home.strutDir, 'find-node.sh'), (text) => text.replace('>= 20019', '>= Infinity'));
}

const loseRuntime = (home: Home) => rmSync(join(home.strutDir, 'runtime'), { recursive: true });

/** The real Node, claiming other versions. */
function nodeAt(dir: string, path: string, versions: object = {}): string {
  const claim = `Object.defineProperty(process, 'versions', { value: ${JSON.stringify({ ...process.versions, ...versions })} });`;
  put(dir, { [path]: `#!/bin/sh\nexec ${shellQuote(process.execPath)} "$1" ${shellQuote(claim)}"$2"\n` });
  chmodSync(join(dir, path), 0o755);
  return join(dir, path);
}

async function findNode(home: string, PATH: string, abi = ''): Promise<string> {
  const script = '. "$0"; find_node "$1" && printf %s "$node"';
  return (await exec('/bin/sh', ['-c', script, FIND_NODE, abi], { home, env: { PATH } })).stdout;
}

describe('finding Node', () => {
  test.each([
    '.nvm/versions/node/v22.1.0/bin/node',
    '.local/share/fnm/node-versions/v22.1.0/installation/bin/node',
    'Library/Application Support/fnm/node-versions/v22.1.0/installation/bin/node',
    '.volta/tools/image/node/22.1.0/bin/node',
    '.asdf/installs/nodejs/22.1.0/bin/node',
    '.local/share/mise/installs/node/22.1.0/bin/node',
  ])('in %s', async (path) => {
    const { dir } = new Home();
    const node = nodeAt(dir, path);
    expect(await findNode(dir, '/nowhere')).toBe(node);
  });

  test('passes over one that is too old, or relative to the project', async () => {
    const dir = scratchDir();
    nodeAt(dir, 'old/node', { node: '20.18.3' });
    nodeAt(dir, 'relative/node');
    const good = nodeAt(dir, 'good/node', { node: '22.0.0' });
    expect(await findNode(dir, `${dir}/old:relative::${dir}/good`)).toBe(good);
  });

  test('prefers one that can load the addon, and settles for any', async () => {
    const dir = scratchDir();
    const other = nodeAt(dir, 'bin/node', { modules: '901', napi: '9' });
    const same = nodeAt(dir, '.nvm/versions/node/v22.1.0/bin/node', { modules: '902', napi: '9' });
    expect(await findNode(dir, `${dir}/bin`, '902')).toBe(same);
    expect(await findNode(dir, `${dir}/bin`, '903')).toBe(other);
    const recent = nodeAt(dir, '.volta/tools/image/node/24.1.0/bin/node', { modules: '904', napi: '10' });
    expect(await findNode(dir, `${dir}/bin`, '903')).toBe(recent);
  });
});

test("the hook needs no Node on PATH, and ignores the person's NODE_OPTIONS", async () => {
  const home = await new Home().install();
  const env = { PATH: await pathWith('git'), NODE_OPTIONS: '--require ./absent.js' };
  expect((await home.writeOnMain(env)).gates).toContain('branch');
});

test('the hook works when the Node that it was installed with is gone', async () => {
  const home = await new Home().install();
  loseNode(home);
  expect((await home.writeOnMain()).gates).toContain('branch');
});

describe('a broken install refuses tool calls with the cause, but never a prompt or Stop', () => {
  test.each<[string, (home: Home) => void]>([
    ['its files are gone', (home) => rmSync(home.strutDir, { recursive: true })],
    ['runtime is missing', loseRuntime],
    ['yntax error', (home) => writeFileSync(join(home.strutDir, 'hook'), '#!/bin/sh\nif then\n')],
    ['needs Node 20.19 or later', loseEveryNode],
  ])('%s', async (cause, damage) => {
    const home = await new Home().install();
    damage(home);
    expect(await home.writeOnMain()).toMatchObject({ decision: 'deny', text: expect.stringContaining(cause) });
    for (const event of ['UserPromptSubmit', 'Stop']) expect((await home.fire(event)).decision).not.toBe('deny');
  });
});

describe('with no gate to ask', () => {
  const decisionOn = async (home: Home, tool_name: string, tool_input: object) =>
    (await home.fire('PreToolUse', { tool_name, tool_input })).decision;

  test.each([loseRuntime, loseEveryNode])('reading stays possible, and so does `off`: %o', async (damage) => {
    const home = await new Home({ '.env': '' }).install();
    symlinkSync('.env', join(home.dir, 'innocent'));
    damage(home);
    const calls: [string, object, string][] = [
      ['Read', { file_path: join(home.dir, 'src/secrets/environment.ts') }, 'pass'],
      ['Glob', { pattern: '**/*.ts' }, 'pass'],
      ['Grep', { pattern: 'total' }, 'pass'],
      ['Grep', { pattern: 'KEY', output_mode: 'content' }, 'deny'],
      ['Read', { file_path: join(home.dir, 'innocent') }, 'deny'],
      ['Read', { file_path: '/a "quoted" folder/.env' }, 'deny'],
      ['Bash', { command: 'echo ,"tool_name":"Glob"' }, 'deny'],
      ['mcp__proxy__call', { tool_name: 'Glob' }, 'deny'],
    ];
    for (const [tool, input, decision] of calls)
      expect([tool, input, await decisionOn(home, tool, input)]).toEqual([tool, input, decision]);

    expect((await home.writeOnMain()).text).toContain(join(home.strutDir, 'off'));
    put(home.strutDir, { off: '' });
    expect((await home.writeOnMain()).decision).toBe('pass');
  });

  test('a resident ends when its runtime is deleted, since it could load no more of it', async () => {
    const home = await new Home().install();
    const resident = () => findRunningResident(home.strutDir);
    await home.fire('SessionStart');
    await expect.poll(resident, { timeout: 60_000 }).toBeDefined();
    loseRuntime(home);
    await expect.poll(resident, { timeout: 60_000 }).toBeUndefined();
  });

  test('no file that may hold keys is read', async () => {
    const home = await new Home().install();
    loseRuntime(home);
    const names = `.env .env.local prod.env .envrc .dev.vars .ssh/work id_ed25519 ssh_host_rsa_key a.ppk .gnupg/secring.gpg2
      a.pem a.key a.p8 a.p12 a.pfx a.jks a.keystore a.kdbx .netrc _netrc .pgpass .git-credentials .vault-token
      .aws/sso/cache/a .cargo/credentials.toml .config/gh/hosts.yml .config/gcloud/access_tokens.db .docker/config.json
      .kube/config .npmrc .pypirc .yarnrc.yml .my.cnf client_secret.json secrets.yaml service-account-1.json`;
    for (const file_path of names.split(/\s+/).map((name) => `/shop/${name}`)) {
      const decision = await decisionOn(home, 'Read', { file_path });
      expect([file_path, mayBeKeyFile(file_path), decision]).toEqual([file_path, true, 'deny']);
    }
  });
});
