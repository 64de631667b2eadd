import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSecrets } from '../../../src/shared/secrets/scan.ts';
import { branchDiff } from '../../../src/workflow/contracts/branch-diff.ts';
import { ENCODINGS } from '../../support/encodings.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { exec } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';

const token = secrets.github_token;
const [{ fingerprint }] = await findSecrets(token);
const FOUND = `(GitHub token, fingerprint ${fingerprint})`;

/** As `>>` does in Windows PowerShell. */
const append = (s: Scene, path: string, text: string) =>
  appendFileSync(join(s.dir, path), ENCODINGS['UTF-16LE with a mark'](text.replaceAll('\n', '\r\n')));
const ask = async (s: Scene, command: string) => (await s.call('Bash', { command })).text;

test('a token in a UTF-16 file stops a copy, a commit, a push and ci, each naming its line', async () => {
  const s = scene('ready');
  append(s, 'notes.txt', `Notes\n\n${token}\n`);
  expect(await ask(s, 'cp notes.txt copy.txt')).toContain(`copy.txt:3 ${FOUND}`);
  expect(await ask(s, 'git add notes.txt && git commit -m Notes')).toContain(`notes.txt:3 ${FOUND}`);
  s.repo.commit({});
  const inHistory = `notes.txt:3 of commit ${s.repo.ask('rev-parse', 'HEAD').slice(0, 8)} ${FOUND}`;
  expect(await ask(s, 'git push')).toContain(inHistory);
  expect(await s.person('ci', '--base', 'origin/main')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(inHistory),
  });

  append(s, 'notes.txt', 'More\n');
  expect(await ask(s, 'git commit -am More')).toBe('');
  expect(await ask(s, 'echo More >> notes.txt')).toBe('');
});

test('the git hooks stop it too', async () => {
  const s = scene('ready');
  await s.person('init', '--git-hooks');
  append(s, 'README.md', `${token}\n`);
  for (const line of ['git commit -qam Notes', 'git commit -qnam Notes && git push -q']) {
    const { code, stderr } = await exec('/bin/sh', ['-c', line], { home: s.home, cwd: s.dir });
    expect([code, stderr]).toEqual([1, expect.stringContaining(FOUND)]);
  }
});

test.each([
  ['server.pem', secrets.private_key, 'cat server.pem'],
  ['.npmrc', `//registry.npmjs.org/:_authToken=${secrets.npm_token}\n`, 'cat .npmrc'],
  ['.env.local', `# Local\nAPI_TOKEN=${token}\n`, 'source .env.local && echo $API_TOKEN'],
  ['.env.local', `API_TOKEN=${token}\n`, 'source .env.local && echo $API_TOKEN'],
])('%s in UTF-16 is still a key file', async (path, text, command) => {
  const s = scene('ready');
  append(s, path, text);
  expect(await ask(s, command)).toContain(`This would show ${path}`);
});

test('a UTF-16 .env is not copied to a file that git would take', async () => {
  const s = scene('ready');
  append(s, '.env.local', 'DB_PASSWORD=tulip\n');
  expect(await ask(s, 'cp .env.local settings.txt')).toContain('This would copy the secrets in .env.local');
});

test("the reviewers' diff masks what was appended to a file that git takes for text", async () => {
  const s = scene('ready');
  s.repo.commit({ 'notes.txt': 'A line of notes.\n'.repeat(600) });
  append(s, 'notes.txt', `Use ${token} or\n${secrets.private_key}`);
  const diff = (await asPerson(s, (project) => branchDiff(project.requireCheckout()))).replaceAll('\0', '');
  expect(diff).toContain('Use [masked] or');
  for (const line of secrets.private_key.split('\n').slice(1, -2)) expect(diff).not.toContain(line);
});
