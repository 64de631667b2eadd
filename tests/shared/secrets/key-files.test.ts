import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keyFileKind } from '../../../src/shared/secrets/key-files.ts';
import { scene } from '../../support/scene.ts';
import { noise, secrets } from '../../support/secrets.ts';

const { private_key, password, aws_key_id, aws_secret } = secrets;
const certificate = `-----BEGIN CERTIFICATE-----\n${noise('cert', 640).replace(/.{64}/g, '$&\n')}-----END CERTIFICATE-----\n`;
const serviceAccount = (key: string) => JSON.stringify({ type: 'service_account', private_key: key }, null, 2);
const kubeconfig = (user: string) =>
  `apiVersion: v1\nclusters:\n- cluster:\n    certificate-authority-data: ${btoa(certificate.repeat(4))}\n` +
  `kind: Config\nusers:\n- name: admin\n  user:\n    ${user}\n`;

async function gatesOnReading(path: string, content: string) {
  const shop = scene('ready');
  shop.repo.put({ [path]: content });
  const tool_input = { file_path: join(shop.dir, path) };
  return (await shop.fire('PreToolUse', { tool_name: 'Read', tool_input })).gates;
}

test.each([
  ['ops/deploy', private_key],
  ['notes/saved.txt', private_key],
  ['nginx/default.key', private_key],
  ['haproxy/site.crt', certificate + private_key],
  ['ops/putty', 'PuTTY-User-Key-File-3: ssh-ed25519\n'],
  ['keys.txt', `# created: today\nAGE-SECRET-KEY-1${noise('age', 58, 'QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L')}\n`],
  ['shop-4f2a.json', serviceAccount(private_key)],
  ['adc.json', JSON.stringify({ client_id: 'a', refresh_token: aws_secret, type: 'authorized_user' })],
  ['oauth.json', JSON.stringify({ installed: { client_id: 'a', client_secret: password } })],
  ['ops/staging.yaml', kubeconfig(`client-key-data: ${btoa(private_key)}`)],
  ['ops/admin.conf', kubeconfig(`token: ${aws_secret}`)],
  ['ops/aws', `[default]\naws_access_key_id = ${aws_key_id}\naws_secret_access_key = ${aws_secret}\n`],
])('%s is a key file by its content', async (path, content) => {
  expect(await gatesOnReading(path, content)).toEqual(['secret-scan']);
});

test.each([
  ['ops/chain', certificate],
  ['ops/account.json', serviceAccount('<paste the key here>')],
  ['ops/staging.yaml', kubeconfig('exec: { command: aws }')],
  ['ops/howto', `A key looks like this:\n${private_key}`],
  ['bin/make_rsa', '#!/bin/sh\nssh-keygen -t rsa\n'],
  ['locales/en.json', JSON.stringify({ client_secret: 'Client secret' })],
])('%s is none', async (path, content) => {
  expect(await gatesOnReading(path, content)).toEqual([]);
});

test.each([
  ['.kube/config.orig', 'credentials file'],
  ['.aws/credentials.bak.2', 'credentials file'],
  ['.netrc~', 'credentials file'],
  ['prod.env.2027-01-05', 'environment file'],
  ['store.p12.old', 'key store'],
  ['.config/gcloud/application_default_credentials.json', 'credentials file'],
  ['.env.example.bak', undefined],
  ['.env.defaults', undefined],
  ['ops/release_ed25519.pub.bak', undefined],
  ['.git/config.orig', undefined],
])('the name %s gives %s', async (path, kind) => {
  expect(await keyFileKind(path, () => undefined)).toBe(kind);
});
