import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { walkFiles } from '../../../../src/shared/files.ts';
import { projectNameFromUrl } from '../../../../src/workflow/claims/fleet/identity.ts';
import { ROOT } from '../../../support/environment.ts';
import { unusedEndpoint } from '../../../support/minio.ts';
import { twoMachines } from './machine.ts';

const fails = (code, text) => ({ code, stdout: '', stderr: expect.stringContaining(text) });

test.each([
  'https://git.invalid/acme/shop',
  'https://me:p@ss@Git.invalid:8443/Acme/Shop.git/',
  'git@git.invalid:acme/shop.git',
  'git.invalid:/acme/shop',
  'ssh://git@git.invalid:22/acme/shop.git',
  'https://git.invalid/acme/shop.git?key=1',
])('%s names the same project', (url) => expect(projectNameFromUrl(url)).toBe('git.invalid/acme/shop'));

test('only the fleet bundle holds the AWS SDK', () => {
  const holdsSdk = (name) =>
    [...walkFiles(join(ROOT, 'dist/chunks', name))].some((chunk) => readFileSync(chunk).includes('AWS4-HMAC-SHA256'));
  expect(['hook', 'strut', 'fleet'].filter(holdsSdk)).toEqual(['fleet']);
});

test('what is missing is named', async () => {
  const [ann] = twoMachines(await unusedEndpoint());
  expect(await ann.fleet(['status'], { STRUT_S3_BUCKET: '' })).toMatchObject(fails(2, 'STRUT_S3_BUCKET'));
  expect(await ann.fleet(['claim', ' '])).toMatchObject(fails(2, 'The task must have'));
  ann.repo.git('remote', 'remove', 'origin');
  expect(await ann.fleet(['status'])).toMatchObject(fails(1, '--project'));
});
