import RandExp from 'randexp';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../../src/shared/hash.ts';
import gitleaks from '../../../src/shared/secrets/gitleaks-formats.json' with { type: 'json' };
import { maskSecrets } from '../../../src/shared/secrets/mask.ts';
import { findSecrets } from '../../../src/shared/secrets/scan.ts';
import { noise, secrets } from '../../support/secrets.ts';

const { password, aws_secret: value, google_key: googleKey } = secrets;
const hex = (length: number) => noise('hex', length, '0123456789abcdef');
const base64 = (text: string) => Buffer.from(text).toString('base64');
const jwt = (claims: object) =>
  [{ alg: 'HS256' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .concat(noise('jwt', 43))
    .join('.');
const valuesIn = async (text: string, path?: string) =>
  (await findSecrets(text, path)).map(({ start, end }) => text.slice(start, end));

function sampleOf(pattern: string): string {
  const random = new RandExp(pattern);
  let draws = 0;
  random.max = 30;
  random.randInt = (from, to) => from + (Number.parseInt(sha256(`${draws++}`).slice(0, 8), 16) % (to - from + 1));
  return random.gen();
}

describe("issuers' formats", () => {
  test.each(gitleaks.formats)('finds and masks $kind after $prefixes', async ({ pattern, name = 'client' }) => {
    const token = sampleOf(pattern);
    const text = `${name}(${token}, 1)`;
    expect((await findSecrets(text)).map(({ start }) => start)).toEqual([name.length + 1]);
    expect(await maskSecrets(text)).toContain(`${name}([masked]`);
  });

  test.each([
    `pat${noise('a', 14)}.${hex(64)}`,
    `AKCp${noise('a', 69)}`,
    `ABSK${noise('a', 128)}`,
    `sb_secret_${noise('a', 22)}_${noise('b', 8)}`,
    `xai-${noise('a', 80)}`,
    `https://hooks.slack.com/workflows/T${noise('a', 10)}/A${noise('b', 10)}/${noise('c', 30)}`,
    base64(secrets.private_key),
  ])('finds a format that the table lacks, number %#', async (token) => {
    expect(await valuesIn(`use ${token} here`)).toEqual([token]);
  });

  test.each([
    ['a method', 's.getElementsByTagNameFast(x)'],
    ['a class name', 'class="glft-navigation-header-link ico-arrowPointingDownwardsInsideRing"'],
    ['a checksum', `cache: key-${hex(32)}`],
    ['base64', `${noise('a', 50)}/EAAA${noise('b', 40)}+${noise('c', 9)}`],
    ['wrapped base64', `${noise('a', 64)}\nEAAA${noise('b', 60)}\n`],
    ['a certificate in base64', base64(`-----BEGIN CERTIFICATE-----\n${noise('a', 640)}`)],
    ['a placeholder', `pplx-${'x'.repeat(48)}`],
    ['a longer word', `dapi${hex(40)}`],
  ])('passes %s that has a prefix', async (_, text) => {
    expect(await valuesIn(text)).toEqual([]);
  });

  const appId = `xapp-1-A${noise('a', 10)}-${noise('b', 13, '0123456789')}`;
  test.each([
    [`${secrets.gitlab_token}${noise('a', 20)}`, '.01a1b2c3d'],
    [secrets.aws_key_id, ''],
    [`SG.${noise('a', 22)}.${noise('b', 43)}`, '.'],
    [secrets.slack_token, '_x'],
    [appId, `-${hex(64)}`],
  ])('the fingerprint that a policy lists still matches, number %#', async (token, after) => {
    const found = await findSecrets(`use ${token}${after}`);
    expect(found.map(({ fingerprint }) => fingerprint)).toEqual([sha256(token).slice(0, 16)]);
  });

  test("the whole of a Slack app's token is found", async () => {
    expect(await valuesIn(`${appId}-${hex(64)}`)).toEqual([`${appId}-${hex(64)}`]);
  });

  test.each(['EAAC', 'eyJ-', 'ABSK', '<token ', 'token" '])('reaches a token after a megabyte of %s', async (unit) => {
    const text = `${unit.repeat(1e6 / unit.length)}\n\n${secrets.stripe_key}`;
    expect((await findSecrets(text)).at(-1)?.kind).toBe('Stripe key');
    expect(await maskSecrets(text)).not.toContain(secrets.stripe_key);
  });
});

describe('assignments', () => {
  const forms: [path: string, template: string][] = [
    ['a.go', 'var gatewayToken string = "§"'],
    ['a.go', 'var signingKey = []byte("§")'],
    ['a.rs', `const API_KEY: &'static str = "§";`],
    ['a.rs', 'let token = String::from("§");'],
    ['a.py', 'API_TOKEN: Final[str] = "§"'],
    ['a.py', 'SECRET_KEY = b"§"'],
    ['a.py', 'os.environ.setdefault("API_TOKEN", "§")'],
    ['a.py', 'os.getenv("DB_PASSWORD", default="§")'],
    ['a.ts', 'const apiKey: string | undefined =\n  "§";'],
    ['a.js', 'const token = process.env.API_TOKEN ?? "§";'],
    ['a.js', 'headers.set("X-Api-Key", "§")'],
    ['a.kt', 'val token: String? = "§"'],
    ['a.c', 'static const char api_key[] = "§";'],
    ['a.h', '#define API_KEY "§"'],
    ['a.vb', 'Dim apiKey As String = "§"'],
    ['a.R', 'api_key <- "§"'],
    ['A.java', 'System.setProperty("gateway.token",\n    "§");'],
    ['A.java', 'source.setPassword("§");'],
    ['a.php', "define( 'DB_PASSWORD', '§' );"],
    ['a.rb', "set :api_token, '§'"],
    ['Makefile', 'API_TOKEN ?= §'],
    ['Makefile', 'API_TOKEN += §'],
    ['Makefile', 'API_TOKEN ::= §'],
    ['CMakeLists.txt', 'set(API_TOKEN "§")'],
    ['Dockerfile', 'ENV API_TOKEN §'],
    ['a.fish', 'set -gx API_TOKEN §'],
    ['a.sh', 'curl -d "${API_TOKEN:-§}"'],
    ['a.config', '<add key="ClearTextPassword" value="§" />'],
    ['a.config', '<add value="§" key="ApiKey" />'],
    ['a.config', '<add connectionString="Server=db;Password=§;" />'],
    ['a.xml', '<password>§</password>'],
    ['a.xml', '<ns:password type="text">\n  §\n</ns:password>'],
    ['a.xml', '<password><![CDATA[§]]></password>'],
    ['a.xml', '<string name="api_key" translatable="false">§</string>'],
    ['a.xml', '<name>db.password</name>\n<value>§</value>'],
    ['a.settings', '<setting name="Token" serializeAs="String">\n<value>§</value>'],
    ['a.plist', '<key>ApiToken</key>\n\t<string>§</string>'],
    ['a.yml', 'env:\n  - name: DB_PASSWORD\n    value: §\n'],
    ['a.json', '{ "name": "DB_PASSWORD", "value": "§" }'],
    ['a.json', '{ "ParameterKey": "DbPassword", "ParameterValue": "§" }'],
    ['a.tf', 'variable "api_token" {\n  type    = string\n  default = "§"\n}'],
  ];

  test.each(forms)('finds and masks the value in %s: %s', async (path, template) => {
    const text = template.replace('§', value);
    expect(await valuesIn(text, path)).toEqual([value]);
    expect(await maskSecrets(text)).not.toContain(value);
  });

  test.each(forms)('passes a placeholder, a reference and plain words in %s: %s', async (path, template) => {
    for (const harmless of ['your-api-key-here', '${DB_PASSWORD}', '$(API_TOKEN)', 'serviceAccountName'])
      expect(await valuesIn(template.replace('§', harmless), path)).toEqual([]);
  });

  test.each([
    `const fields = ["token", "${password}"];`,
    `assertEqual(token, "${password}")`,
    `<tokenizer>${password}</tokenizer>`,
    `<td>token</td><td>${password}</td>`,
    `<add key="PublicKeyToken" value="${hex(16)}" />`,
    `- name: nextPageToken\n  value: ${password}`,
    `"ClientToken": "${[8, 4, 4, 4, 12].map(hex).join('-')}"`,
    `arn:aws:secretsmanager:eu-west-1:111122223333:secret:Db-${noise('arn', 12)}`,
    `<input name="authenticity_token" value="${value}">`,
    'access_key: A1B2C3D4E5F6G7H8I9J0',
    'http://user:open%20sesame@localhost',
  ])('passes %s', async (text) => {
    expect(await valuesIn(text)).toEqual([]);
  });
});

describe('keys that are meant to be public', () => {
  const firebase = (field: string) => `{ ${field},\n  authDomain: 'shop.firebaseapp.com' }`;

  test.each([
    ['a Firebase web key', firebase(`apiKey: '${googleKey}'`)],
    ['a Firebase variable', `FIREBASE_API_KEY=${googleKey}`],
    ['google-services.json', `{"mobilesdk_app_id": "1:2:android:3", "api_key": [{"current_key": "${googleKey}"}]}`],
    ['a Firebase plist', `<key>API_KEY</key>\n<string>${googleKey}</string>\n<key>GCM_SENDER_ID</key>`],
    ['a Maps script', `<script src="https://maps.googleapis.com/maps/api/js?v=3&key=${googleKey}">`],
    ["Stripe's publishable key", `STRIPE_API_KEY=pk_live_${noise('pk', 40)}`],
    ["Supabase's anon key", `createClient(url, '${jwt({ iss: 'supabase', role: 'anon' })}')`],
    ["Supabase's publishable key", `apiKey: "sb_publishable_${noise('sb', 31)}"`],
    ['a Sentry DSN', `dsn: "https://${hex(32)}@o1.ingest.sentry.io/2"`],
    ["Mapbox's public token", `accessToken = "pk.${jwt({ u: 'shop' }).split('.')[1]}.${noise('map', 22)}"`],
    ['a download link', `https://firebasestorage.googleapis.com/v0/b/shop/o/a.svg?alt=media&token=${hex(32)}`],
    ['a bundled variable', `NEXT_PUBLIC_ANALYTICS_TOKEN=${password}`],
    ['a bundled Google key', `VITE_MAPS_API_KEY="${googleKey}"`],
    ['a DocSearch key', `algolia: { appId: 'A1', apiKey: '${hex(32)}', indexName: 'shop' }`],
  ])('passes %s', async (_, text) => {
    expect(await valuesIn(text)).toEqual([]);
  });

  test.each([
    ['apiKey: "§"', googleKey],
    [firebase("geminiKey: '§'"), googleKey],
    [firebase("apiKey: '§'"), secrets.stripe_key],
    ['NEXT_PUBLIC_GEMINI_API_KEY=§', googleKey],
    ['NEXT_PUBLIC_SUPABASE_ANON_KEY=§', jwt({ iss: 'supabase', role: 'service_role' })],
    ['NEXT_PUBLIC_SUPABASE_ANON_KEY=§', `sb_secret_${noise('sb', 31)}`],
    ['NEXT_PUBLIC_STRIPE_PUBLISHABLE_KEY=§', secrets.stripe_key],
    ['NEXT_PUBLIC_CLIENT_SECRET=§', password],
    ['VITE_DB_PASSWORD=§', password],
    ['VITE_API_TOKEN="§"', `ci:${secrets.github_token}`],
    ['INVITE_TOKEN=§', password],
    ["{ adminApiKey: '§', indexName: 'shop' }", hex(32)],
    [`https://${hex(32)}:§@sentry.shop.test/2`, password],
  ])('finds a secret in %s', async (template, secret) => {
    expect(await valuesIn(template.replace('§', secret))).toEqual([secret]);
  });
});
