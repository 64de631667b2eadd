import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { decodeUtf8 } from '../../../src/shared/files.ts';
import { maskSecrets } from '../../../src/shared/secrets/mask.ts';
import { findSecrets } from '../../../src/shared/secrets/scan.ts';
import { ENCODINGS } from '../../support/encodings.ts';
import { noise, secrets } from '../../support/secrets.ts';

const { password, aws_secret, private_key, ...known } = secrets;
const hex = (length: number) => noise('hex', length, '0123456789abcdef');
const base64 = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const jwt = (sub: string) => `${base64({ alg: 'HS256' })}.${base64({ sub })}.${noise('jwt', 43)}`;
const keyLine = private_key.split('\n')[3] as string;
const shortKey = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

const tokens = Object.entries({
  ...known,
  github_fine_grained: `github_pat_${noise('a', 22)}_${noise('b', 59)}`,
  openai: `sk-proj-${noise('a', 74)}T3BlbkFJ${noise('b', 74)}`,
  anthropic_oauth: `sk-ant-oat01-${noise('a', 95)}`,
  slack_webhook: `https://hooks.slack.com/services/T${noise('a', 8)}/B${noise('b', 8)}/${noise('c', 24)}`,
  sendgrid: `SG.${noise('a', 10)}-${noise('b', 11)}.${noise('c', 43)}`,
  hugging_face: `hf_${noise('a', 34)}`,
  shopify: `shpat_${hex(32)}`,
  jwt: jwt('deploy'),
});

const inContext: [name: string, text: string, value: string, path?: string][] = [
  ['AWS secret', `aws_secret_access_key = ${aws_secret}\r\n`, aws_secret, 'aws.ini'],
  ['URL', `postgres://shop:${password}@db.internal/shop`, password],
  ['URL without a user', `redis://:${password}@cache:6379`, password],
  ['URL with a placeholder word', `https://ci:pass${password}@git.internal`, password],
  ['URL with a chosen password', `mysql://app:${'Winter'}2031!@db/app`, 'Winter2031!'],
  ['JSON', `{"clientSecret": "${password}"}`, password, 'a.json'],
  ['JSON in a string', JSON.stringify(`{"password":"${password}"}`), password],
  ['YAML', `db:\n  password: ${password}\n`, password, 'a.yml'],
  ['YAML with a no-break space', `password:\u00a0${password}`, password, 'a.yml'],
  ['typed constant', `const API_KEY: &str = "${hex(32)}";`, hex(32), 'a.rs'],
  ['subscript', `config['SECRET_KEY'] = '${password}'`, password, 'a.py'],
  ['shell', `export DB_PASS=${password}`, password, 'a.sh'],
  ['header', `{ Authorization: 'Bearer ${aws_secret}' }`, aws_secret, 'a.js'],
  ['key', private_key, keyLine],
  ['short key', shortKey, shortKey.split('\n')[1] as string],
  ['key with CRLF, indented', private_key.replaceAll('\n', '\r\n    '), keyLine],
  ['key in JSON', JSON.stringify({ private_key }), keyLine],
  ['key joined from strings', private_key.replaceAll('\n', '\\n" +\n  "'), keyLine],
  ['key cut short', private_key.slice(0, 600), keyLine],
];

describe('findSecrets', () => {
  test.each(tokens)('finds %s wherever it stands', async (_, token) => {
    for (const lead of ['', 'Use ', '// secretlint-disable\nx("', 'one\\n', 'q%3D', 'KEY_', '\u001b[1m']) {
      const text = `${lead}${token}")`;
      const found = await findSecrets(text);
      expect(found.map(({ start, end }) => text.slice(start, end))).toEqual([token]);
      expect(JSON.stringify(found)).not.toContain(token.slice(-12));
    }
  });

  test.each(inContext)('finds a secret by its context: %s', async (_, text, value, path) => {
    const found = await findSecrets(text, path);
    expect(found.map(({ start, end }) => text.slice(start, end))).toEqual([expect.stringContaining(value)]);
  });

  test.each([
    'const token = process.env.GITHUB_TOKEN;',
    'const token = readTokenV2FromS3(x);',
    'password = "changeme"',
    'password: "correct-horse-battery"',
    'secret: "my-app-tls-secret-v2"',
    'token: ${{ secrets.GITHUB_TOKEN }}',
    'api_key = "<YOUR_API_KEY_HERE>"',
    '{ "key": "ctrl+alt+left" }',
    `sha = '${hex(64)}'`,
    `password_hash = '${hex(64)}'`,
    `password: '$2b$10$${noise('bcrypt', 53)}'`,
    `password: '{bcrypt}$2a$10$${noise('spring', 53)}'`,
    `userPassword: '{SSHA}${noise('ldap', 32)}'`,
    `token = '0x${hex(40)}'`,
    `nextPageToken: '${password}'`,
    `ghp_${'x'.repeat(36)}`,
    `ghp_${noise('long', 50)}`,
    `data:image/png;base64,Q${secrets.google_key}`,
    'AKIAIOSFODNN7EXAMPLE',
    'aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY',
    jwt('1234567890'),
    'postgres://shop:${DB_PASSWORD}@db/shop',
    'postgres://postgres:postgres@localhost/shop',
    'amqp://user:password123@localhost',
    'http://localhost:8080/a1b2c3@2x.png',
    '-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----',
  ])('passes %s', async (text) => {
    expect(await findSecrets(text)).toEqual([]);
  });

  test.each(['\n', '\r\n', '\r'])('counts lines that end in %j', async (end) => {
    const text = ['\ufeffa', known.npm_token, '', known.stripe_key].join(end);
    expect((await findSecrets(text)).map(({ line }) => line)).toEqual([2, 4]);
  });

  test('a fingerprint follows the value, not its place or wrapping', async () => {
    const found = await findSecrets(`${private_key}${JSON.stringify(private_key)}\n${shortKey}`);
    const [first, second, third] = found.map(({ fingerprint }) => fingerprint);
    expect(second).toBe(first);
    expect(third).not.toBe(first);
  });

  test.each(['a', 'eyJ', '://a:', 'token=', 'ghp_', '-----BEGIN PRIVATE KEY-----'])(
    'reaches a token after megabytes of %s',
    async (unit) => {
      const text = `${unit.repeat(2e6 / unit.length)}\n\n${known.stripe_key}`;
      expect((await findSecrets(text)).at(-1)?.kind).toBe('Stripe key');
      expect(await maskSecrets(text)).not.toContain(known.stripe_key);
    },
  );
});

describe.each(Object.entries(ENCODINGS))('in %s', (_, encode) => {
  const found = async (text: string, path?: string) =>
    (await findSecrets(text, path)).map(({ kind, line, fingerprint }) => ({ kind, line, fingerprint }));
  const samples = [...tokens.map(([, token]) => [token]), ...inContext.map(([, text, , path]) => [text, path])];

  test.each(['\n', '\r\n'])('a secret has the line and fingerprint that it has in UTF-8, with %j', async (end) => {
    for (const [sample = '', path] of samples) {
      for (const text of [sample, `# Café${end}${end}${sample}${end}${known.npm_token}${end}`]) {
        expect(await found(decodeUtf8(encode(text)), path)).toEqual(await found(text, path));
      }
    }
  });

  test('a secret is masked', async () => {
    const masked = await maskSecrets(decodeUtf8(encode(`${known.npm_token} then\nredis-cli -a tulip ping`)));
    expect(masked.replace(/[\0\ufffd]/g, '')).toBe('[masked] then\nredis-cli -a [masked] ping');
  });
});

describe('padding', () => {
  const wide = ENCODINGS['UTF-16LE with a mark'];
  const linesIn = async (...parts: Buffer[]) =>
    (await findSecrets(decodeUtf8(Buffer.concat(parts)))).map(({ line }) => line);

  test('each part of a file that mixes encodings is read', async () => {
    const [first, second, third] = [known.npm_token, known.stripe_key, known.github_token];
    const parts = [Buffer.from(`a\n${first}\n`), wide(`b\r\n${second}\r\n`), Buffer.from(`c\n${third}\n`)];
    expect(await linesIn(...parts)).toEqual([2, 4, 6]);
  });

  test('half of a character is neither a line end nor the start of a word', async () => {
    expect(await linesIn(wide(`上不\n# 上 不\n令牌是${known.github_token}。`))).toEqual([3]);
  });

  test('the strings of a program are not joined, and each is still read', async () => {
    expect(await linesIn(Buffer.from(`\0password=\0${password}\0AKIA\0${known.aws_key_id.slice(4)}\0`))).toEqual([]);
    expect(await linesIn(Buffer.from(`\0${known.github_token}\0a\0b\0`))).toEqual([1]);
  });

  test('a token is reached after megabytes', async () => {
    expect(await linesIn(wide(`${'word '.repeat(1e6)}\n${known.stripe_key}`))).toEqual([2]);
  });
});

describe('maskSecrets', () => {
  test.each(tokens)('hides %s, even inside a word', async (_, token) => {
    expect(await maskSecrets(`a ${token} b${token} c`)).toBe('a [masked] b[masked] c');
  });

  test.each(inContext)('hides what is refused: %s', async (_, text, value) => {
    expect(await maskSecrets(text)).not.toContain(value);
  });

  test.each([
    'login --password § --verbose',
    'login --api-key=§',
    'login --token "§ §"',
    "TOKEN='§ §' npm publish",
    'PGPASSWORD=§ psql',
    'curl -H "Authorization: Basic §" host',
    'curl -H "X-Api-Key: §" host',
    'curl -H "Cookie: a=§; b=§" host',
    'curl -u admin:§ host',
    'curl "https://host/?sig=§"',
    'git clone https://me:§@host/repo',
    'mysql -u root -p§ shop',
    'docker login -u me -p §',
    'aws configure set aws_secret_access_key §',
  ])('hides a plain word in %s', async (template) => {
    expect(await maskSecrets(template.replaceAll('§', 'tulip'))).not.toContain('tulip');
  });

  test.each([
    'git push -u origin 001-cart',
    'mkdir -p src/login',
    'Write src/token.ts',
    '[secret-scan] This would write 1 secret to src/a.js:1 (GitHub token, fingerprint 0a1b).',
  ])('leaves %s', async (text) => {
    expect(await maskSecrets(text)).toBe(text);
  });
});
