import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSecrets } from '../../src/shared/secrets/scan.ts';
import { scene } from '../support/scene.ts';
import { put } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';

const { github_token: token, npm_token: other } = secrets;
const leak = `// config\nexport const key = '${token}';\n`;
const fingerprint = async () => (await findSecrets(token))[0]?.fingerprint;

test.each([
  ['ready', 'src/config.js', ['secret-scan']],
  ['ready', 'README.md', ['secret-scan']],
  ['ready', '.env.example', ['secret-scan']],
  ['ready', '.env.local', ['secret-scan']],
  ['ready', '.env', []],
  ['ready', 'dist/bundle.js', []],
  ['no-git', 'config.js', ['secret-scan']],
  ['no-git', '.env.example', ['secret-scan']],
  ['no-git', '.env', []],
  ['no-git', 'api/.env.local', []],
] as const)('in %s, a secret in %s is refused by %j', async (world, path, gates) => {
  expect((await scene(world).askWrite(path, leak)).gates).toEqual(gates);
});

const KEY_LINES = `SIGNING_KEY="-----BEGIN PRIVATE KEY-----\n${token.slice(4)}\n${other.slice(4, 18)}==\n-----END PRIVATE KEY-----"\n`;

test.each([
  [
    'comments and plain values',
    `# The shop's settings\nexport PORT=3000\n\nDEBUG=true\nTOKEN="${token}"\n`,
    'cut -d= -f1 .env',
    'pass',
  ],
  ['a key of many lines', KEY_LINES, 'cut -d= -f1 .env', 'deny'],
  ['a key of many lines', KEY_LINES, "sed 's/=.*/=***/' .env", 'deny'],
  ['a key of many lines', KEY_LINES, "grep = .env | awk -F= '{print $1}'", 'deny'],
  ['a key of many lines', KEY_LINES, "grep -o '^[A-Z][A-Z0-9_]*=' .env", 'pass'],
  ['a token in a comment', `# was ${token}\nA=1\n`, 'cut -d= -f1 .env', 'deny'],
  ['a token in a comment', `# was ${token}\nA=1\n`, "grep -v '^#' .env | cut -d= -f1", 'pass'],
  ['colons', `TOKEN: ${token}\n`, 'cut -d= -f1 .env', 'deny'],
])('listing the names in a file with %s', async (_, content, command, decision) => {
  const shop = scene('ready');
  shop.repo.put({ '.env': content });
  expect((await shop.call('Bash', { command })).decision, command).toBe(decision);
});

test('the refusal names file, line, kind and fingerprint, but not the value', async () => {
  const { decision, text } = await scene('ready').askWrite('src/config.js', leak);
  expect(decision).toBe('deny');
  expect(text).toContain(`src/config.js:2 (GitHub token, fingerprint ${await fingerprint()})`);
  expect(text).not.toContain(token);
});

test.each([
  ['elsewhere in the file', '// config', '// settings', 'pass'],
  ['that removes the secret', `'${token}'`, 'process.env.TOKEN', 'pass'],
  ['that adds another', '// config', `// ${other}`, 'deny'],
])('an edit %s', async (_, old_string, new_string, decision) => {
  const shop = scene('ready');
  shop.repo.put({ 'src/config.js': leak });
  const answer = await shop.call('Edit', { file_path: join(shop.dir, 'src/config.js'), old_string, new_string });
  expect(answer.decision).toBe(decision);
});

test("a fingerprint in the person's policy passes", async () => {
  const shop = scene('ready');
  put(shop.home, { '.claude/strut/policy.yml': `gates:\n  secret-scan:\n    allow: ['${await fingerprint()}']\n` });
  expect((await shop.askWrite('src/config.js', leak)).decision).toBe('pass');
  expect((await shop.askWrite('src/config.js', other)).decision).toBe('deny');
});
