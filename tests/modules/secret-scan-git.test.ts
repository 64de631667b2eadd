import { expect, test } from 'vitest';
import { adviceIn } from '../support/advice.ts';
import { Repo } from '../support/repo.ts';
import { type Scene, scene } from '../support/scene.ts';
import { exec, put } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';

const token = secrets.github_token;
const LEAK = { 'notes/a b.md': `Notes\n${token}\n` };
const allow = (here: Scene, option: string) =>
  put(here.home, { '.claude/strut/policy.yml': `gates:\n  secret-scan:\n    ${option}\n` });

const ask = (here: Scene, command: string) => here.call('Bash', { command });

/** Runs what the refusal of `command` says, which must itself pass. */
async function follow(here: Scene, command: string) {
  const { gates, text } = await ask(here, command);
  expect(gates).toEqual(['secret-scan']);
  expect(text).not.toContain(token);
  const [{ run }] = adviceIn(text);
  const answer = await ask(here, run);
  expect(answer.decision, answer.text).toBe('pass');
  const exit = await (run === 'strut init'
    ? here.strut('init')
    : exec('bash', ['-c', run], { home: here.home, cwd: here.dir }));
  expect(exit.code, exit.stderr).toBe(0);
}

test.each<[string, (repo: Repo) => unknown]>([
  ['a message', (repo) => repo.git('commit', '--allow-empty', '-m', `Use ${token}`)],
  ['a file that is gone again', (repo) => repo.commit(LEAK).commit({ 'notes/a b.md': null })],
  ['a key store', (repo) => repo.commit({ 'a.p12': '\0\x01' }).commit({ 'a.p12': null })],
  [
    'a file that diffs hide',
    (repo) =>
      repo
        .git('config', 'diff.external', 'true')
        .git('config', 'color.ui', 'always')
        .commit({ '.gitattributes': '* -diff\n', ...LEAK })
        .commit({ 'notes/a b.md': null }),
  ],
  [
    'a merged branch',
    (repo) =>
      repo
        .git('stash')
        .branch('side')
        .commit(LEAK)
        .commit({ 'notes/a b.md': null })
        .git('switch', '001-cart')
        .commit({ 'b.md': 'b' })
        .push()
        .git('merge', '--no-edit', 'side'),
  ],
  [
    'a merge commit alone',
    (repo) =>
      repo
        .git('stash')
        .branch('side')
        .commit({ 'a.md': 'a' })
        .git('switch', '001-cart')
        .git('merge', '--no-ff', '--no-commit', 'side')
        .commit(LEAK)
        .commit({ 'notes/a b.md': null }),
  ],
])('a push with a secret in %s is refused, and the advice fixes it', async (_, leak) => {
  const here = scene('ready');
  leak(here.repo);
  const tree = here.repo.ask('rev-parse', 'HEAD^{tree}');
  await follow(here, 'git push');
  here.repo.git('commit', '--allow-empty', '-m', 'Clean');
  expect(here.repo.ask('rev-parse', 'HEAD^{tree}')).toBe(tree);
  expect((await ask(here, 'git push')).decision).toBe('pass');
  here.repo.push();
});

test('the advice reaches a root commit, and a branch that is not checked out', async () => {
  const here = scene((dir) => new Repo(dir).init().git('remote', 'add', 'origin', '/gone').branch('a').commit(LEAK));
  here.repo.git('switch', '--orphan', 'b');
  await follow(here, 'git push origin a');
  here.repo.commit({ 'notes/a b.md': 'Notes\n' });
  expect((await ask(here, 'git push origin a')).decision).toBe('pass');
});

test('a secret that the remote has can be worked around and renamed', async () => {
  const here = scene('ready');
  here.repo
    .commit(LEAK)
    .push()
    .commit({ 'notes/a b.md': `Notes\n${token}\nMore\n` })
    .git('mv', 'notes/a b.md', 'c.md');
  expect((await ask(here, 'git commit -m Move')).decision).toBe('pass');
  here.repo.commit();
  expect((await ask(here, 'git push')).decision).toBe('pass');
});

test('a commit is judged by what is staged', async () => {
  const here = scene('ready');
  here.repo.put(LEAK).git('add', '.').put({ 'notes/a b.md': 'Notes\n' });
  expect((await ask(here, 'git commit -m Notes')).text).toContain('commit 1 secret in notes/a b.md:2');
  expect((await ask(here, 'git commit -am Notes')).decision).toBe('pass');
});

test.each(['git add .', 'git commit -m Env'])('the advice for a key file gets `%s` through', async (command) => {
  const here = scene('ready');
  here.repo.put({ '.env.local': 'PASSWORD=two words\n' }).git('add', command === 'git add .' ? 'src' : '.');
  await follow(here, command);
  expect((await ask(here, command)).decision).toBe('pass');
});

test.each([
  ['a.pem', secrets.private_key, 'deny'],
  ['key.pem', '-----BEGIN CERTIFICATE-----\nMIIB\n', 'pass'],
  ['config/master.key', 'abc\n', 'deny'],
  ['.npmrc', 'fund=false\n', 'pass'],
  ['.npmrc', `//registry.npmjs.org/:_authToken=${secrets.npm_token}\n`, 'deny'],
])('reading %s goes by its content', async (path, content, decision) => {
  const here = scene('ready');
  here.repo.put({ [path]: content });
  expect((await here.call('Read', { file_path: `${here.dir}/${path}` })).decision).toBe(decision);
});

test('a committed .env file with no secret can be read and changed', async () => {
  const here = scene('ready');
  here.repo.commit({ '.env.test': 'PORT=1\n' }).put({ '.env.test': 'PORT=2\n' });
  expect((await ask(here, 'cat .env.test && git commit -am Port')).decision).toBe('pass');
});

test('without a CI scan, the advice leads through `strut init` and a commit to the push', async () => {
  const here = scene('no-ci');
  allow(here, 'require_ci: true');
  await follow(here, 'git push');
  expect((await ask(here, 'git add .github && git commit -m Scan && git push')).decision).toBe('pass');
  await follow(here, 'git push');
  expect((await ask(here, 'git push')).decision).toBe('pass');
});

test.each<[string, (here: Scene) => unknown, string?]>([
  ['on a light branch', (here) => here.repo.branch('fix/a')],
  ['after `strut off`', (here) => here.person('off')],
  ['for a tag', () => {}, 'git tag v1 && git push origin v1'],
  ['for all tags', ({ repo }) => repo.git('tag', 'v1'), 'git push --tags'],
])('no CI scan is needed %s', async (_, change, push = 'git push -u origin HEAD') => {
  const here = scene('no-ci');
  allow(here, 'require_ci: true');
  await change(here);
  expect((await ask(here, push)).decision).toBe('pass');
});

test('a file in allow_files is judged by its content alone', async () => {
  const here = scene('ready');
  here.repo.commit({ '.env.test': 'PORT=1\n' }).put({ 'api/.env.test': 'PORT=2\n' });
  expect((await ask(here, 'git push')).gates).toEqual(['secret-scan']);
  allow(here, "allow_files: ['**/.env.test']");
  const command = 'cat api/.env.test && git add . && git commit -m Port && git push';
  expect((await ask(here, command)).decision).toBe('pass');
  here.repo.put({ 'api/.env.test': `TOKEN=${token}\n` });
  expect((await ask(here, command)).text).toMatch(/commit 1 secret in api.*show api/s);
});
