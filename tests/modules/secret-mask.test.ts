import { expect, test } from 'vitest';
import { builtInGates } from '../../modules/index.ts';
import { handleHook } from '../../src/hook/handle-hook.ts';
import { fingerprintOf } from '../../src/shared/secrets/scan.ts';
import { bareEnv } from '../support/environment.ts';
import { scene } from '../support/scene.ts';
import { put } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';

const PASSWORD = ['orange', 'Tree', '42'].join('-');

async function masked(here, text, env = {}) {
  const request = JSON.stringify({ request: 'mask', cwd: here.dir, texts: [text] });
  const { stdout } = await handleHook(request, { cwd: here.dir, env: { ...bareEnv(here.home), ...env } }, builtInGates);
  const { mask, kept } = JSON.parse(stdout || '{}');
  return kept?.[0].map((range) => text.slice(...range)).join(mask) ?? text;
}

test.each([
  ['a plain file', { '.env': `DB_PASSWORD=${PASSWORD}\n` }],
  ['CRLF and a byte-order mark', { '.env': `\ufeffDB_PASSWORD=${PASSWORD}\r\nPORT=1\r\n` }],
  ['`export`, quotes and a comment', { '.env': `\n# Local\nexport DB_PASSWORD="${PASSWORD}" # mine\n` }],
  ['lone CRs and a line of spaces', { '.env': `PORT=1\r  \r# Local\rDB_PASSWORD=${PASSWORD}\r` }],
  ['a name in lower case', { '.env': `db_password = ${PASSWORD}\n` }],
  ['an address', { '.env': `DATABASE_URL=postgres://shop:${PASSWORD}@db/shop\n` }],
  ['a file further down', { 'apps/web/.env.local': `SESSION_SECRET=${PASSWORD}\n` }],
])('a value from %s is masked wherever it shows', async (_, files) => {
  const here = scene('ready');
  here.repo.put(files);
  expect(await masked(here, `login with ${PASSWORD} failed`)).toBe('login with [masked] failed');
});

test('a value that could be a word is masked only after its name, and a default not at all', async () => {
  const here = scene('ready');
  here.repo.put({
    '.env': `DB_PASSWORD=postgres\nJWT_SECRET=${PASSWORD}\nPORT=3000\n`,
    '.env.example': `JWT_SECRET=${PASSWORD}\n`,
  });
  expect(await masked(here, `image: postgres\nDB_PASSWORD: postgres\nPORT: 3000\n${PASSWORD}`)).toBe(
    `image: postgres\nDB_PASSWORD: [masked]\nPORT: 3000\n${PASSWORD}`,
  );
});

test("the environment's credentials are masked, and its other values are not", async () => {
  const env = { SHOP_TOKEN: PASSWORD, SHOP_REGION: 'eu-west-1' };
  expect(await masked(scene('ready'), `${PASSWORD} in eu-west-1`, env)).toBe('[masked] in eu-west-1');
});

test('an allowed fingerprint and a waiver leave a value as it is', async () => {
  const here = scene('ready');
  const both = `${secrets.stripe_key} ${secrets.npm_token}`;
  put(here.home, {
    '.claude/strut/policy.yml': `gates: { secret-scan: { allow: ["${fingerprintOf(secrets.stripe_key)}"] } }`,
  });
  expect(await masked(here, both)).toBe(`${secrets.stripe_key} [masked]`);
  await here.person('waive', 'secret-mask', '--for', '5m', '--reason', 'debugging');
  expect(await masked(here, both)).toBe(both);
});

test.each(['audit-logger', 'undo'])('%s heeds no waiver, so none is given', async (gate) => {
  const { code, stderr } = await scene('ready').person('waive', gate, '--for', '5m', '--reason', 'debugging');
  expect([code > 0, stderr]).toEqual([true, expect.stringContaining(`No gate is called ${gate}`)]);
});
