import { readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { findRunningResident } from '../../../src/hook/resident/address.ts';
import { mayBeKeyFile } from '../../../src/shared/secrets/key-files.ts';
import { Home, pathWith } from '../../support/home.ts';
import { put } from '../../support/scratch.ts';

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

test("the hook needs no Node on PATH, and ignores the person's NODE_OPTIONS", async () => {
  const home = await new Home().installShared();
  const env = { PATH: await pathWith('git'), NODE_OPTIONS: '--require ./absent.js' };
  expect((await home.writeOnMain(env)).gates).toContain('branch');
});

test('the hook works when the Node that it was installed with is gone', async () => {
  const home = await new Home().installShared();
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
    const home = await new Home().installShared();
    damage(home);
    expect(await home.writeOnMain()).toMatchObject({ decision: 'deny', text: expect.stringContaining(cause) });
    for (const event of ['UserPromptSubmit', 'Stop']) expect((await home.fire(event)).decision).not.toBe('deny');
  });
});

describe('with no gate to ask', () => {
  const decisionOn = async (home: Home, tool_name: string, tool_input: object) =>
    (await home.fire('PreToolUse', { tool_name, tool_input })).decision;

  test.each([loseRuntime, loseEveryNode])('reading stays possible, and so does `off`: %o', async (damage) => {
    const home = await new Home({ '.env': '' }).installShared();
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
    const home = await new Home().installShared();
    loseRuntime(home);
    const names = `.env .env.local prod.env .envrc .dev.vars .ssh/work id_ed25519 ssh_host_rsa_key a.ppk .gnupg/secring.gpg2
      a.pem a.key a.p8 a.p12 a.pfx a.jks a.keystore a.kdbx .netrc _netrc .pgpass .git-credentials .vault-token
      .aws/sso/cache/a .cargo/credentials.toml .config/gh/hosts.yml .config/gcloud/access_tokens.db .docker/config.json
      .kube/config .npmrc .pypirc .yarnrc.yml .my.cnf client_secret.json secrets.yaml service-account-1.json
      release_ed25519 .kube/config.orig a.p12.bak secrets.yml~`;
    for (const file_path of names.split(/\s+/).map((name) => `/shop/${name}`)) {
      const decision = await decisionOn(home, 'Read', { file_path });
      expect([file_path, mayBeKeyFile(file_path), decision]).toEqual([file_path, true, 'deny']);
    }
  });
});
