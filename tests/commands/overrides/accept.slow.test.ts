import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readText } from '../../../src/shared/files.ts';
import { openClient } from '../../support/interactive-client.ts';
import { bashStep, runClient } from '../../support/real-client.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { installedHome } from '../../support/scratch.ts';
import { hasTmux } from '../../support/terminal.ts';
import { BROKEN, breaking } from '../../support/unproved.ts';

const TRAILERS = BROKEN.map((label) => `Strut-Accepted-Test: ${label}`);

async function proved(home?: string): Promise<Scene> {
  const here = scene(breaking, home);
  expect((await here.strut('prove')).code).toBe(1);
  return here;
}

const gatesOn = async (here: Scene, command: string) => (await here.call('Bash', { command })).gates;
const waiting = async (here: Scene): Promise<string[]> =>
  JSON.parse((await here.strut('accept', '--json')).stdout).waiting.map(({ test }) => test);

test('a person accepts tests by name, which counts at once and makes an empty commit', async () => {
  const here = await proved();
  const { repo } = here;
  for (const name of ['*', '', 'rounds', 'other']) {
    const { code, stderr } = await here.person('accept', 'half', name, 'up');
    expect(code, name).toBe(2);
    for (const label of BROKEN) expect(stderr).toContain(label);
  }
  expect(await waiting(here)).toEqual(BROKEN);

  repo.put({ 'staged.md': 'Mine.\n' }).git('add', '-A').git('config', '--remove-section', 'user');
  repo.git('config', 'user.useConfigOnly', 'true');
  const before = repo.ask('rev-parse', 'HEAD');
  const reason = `Unwanted\n\n${TRAILERS[1]}`;
  expect(await here.person('accept', 'rounds', 'up', '--reason', reason)).toMatchObject({ code: 0, stderr: '' });
  expect(await waiting(here)).toEqual([BROKEN[1]]);
  expect(repo.ask('log', '-1', '--format=%P %an%n%(trailers)')).toBe(`${before} strut\n${TRAILERS[0]}`);
  expect(repo.ask('diff', before, 'HEAD')).toBe('');
  expect(repo.ask('status', '--porcelain')).toBe('A  staged.md');
  expect(await gatesOn(here, 'gh pr ready')).toEqual(['proof']);

  expect((await here.person('accept', ...BROKEN)).code).toBe(0);
  expect(repo.ask('log', '-1', '--format=%(trailers)')).toBe(TRAILERS[1]);
  expect(await gatesOn(here, 'git push && gh pr ready')).toEqual([]);
  expect((await here.person('log', '--kind', 'accept')).stdout).toContain(`accepted on 001-cart: ${BROKEN[0]}`);

  expect(await gatesOn(here, `git commit --amend -m Squashed -m '${TRAILERS[0]}'`)).toEqual([]);
  repo.git('branch', 'other', before).git('switch', '-q', 'other');
  expect(await gatesOn(here, 'gh pr ready')).toEqual(['proof']);
  expect(await gatesOn(here, `git commit -m Copied -m '${TRAILERS[0]}'`)).toEqual(['self-protect']);
});

test('a trailer that no person gave accepts nothing, and cannot be pushed unless a remote has it', async () => {
  const here = await proved();
  here.repo.git('commit', '--allow-empty', '-m', 'Accept', '-m', TRAILERS.join('\n')).commit({ 'TODO.md': '' });
  expect(await gatesOn(here, 'gh pr ready')).toEqual(['proof']);
  const { gates, text } = await here.call('Bash', { command: 'git push' });
  expect(gates).toEqual(['self-protect']);
  expect(text).toContain(`git reset --soft ${here.repo.ask('rev-parse', 'HEAD~').slice(0, 12)}~`);
  here.repo.git('push').git('remote', 'add', 'fork', `${here.dir}.fork`);
  expect(await gatesOn(here, 'git push fork HEAD')).toEqual([]);
});

test("an agent's command counts only for the call that the person was asked about, once that has run", async () => {
  const here = await proved();
  const call = { tool_name: 'Bash', tool_input: { command: "strut accept 'rounds up' --reason Not wanted" } };
  expect((await here.strut('accept', 'rounds up')).code).toBe(1);
  expect((await here.call('Bash', { command: 'strut accept up && git push' })).decision).toBe('deny');
  expect((await here.fire('PreToolUse', { ...call, permission_mode: 'bypassPermissions' })).decision).toBe('deny');

  const { decision, text } = await here.fire('PreToolUse', { ...call, tool_use_id: 'asked' });
  expect(decision).toBe('ask');
  expect(text).toContain(`- ${BROKEN[0]} (it is now skipped)\nThe agent's reason: Not wanted`);
  await here.strut('accept', 'rounds up');
  await here.fire('PostToolUse', { ...call, tool_use_id: 'another' });
  expect(await waiting(here)).toEqual(BROKEN);

  expect((await here.fire('PostToolUse', { ...call, tool_use_id: 'asked' })).text).toContain('Accepted on 001-cart');
  expect(await waiting(here)).toEqual([BROKEN[1]]);
});

test('headless, with every command allowed, neither the command nor a script accepts a test', async () => {
  const here = await proved(await installedHome());
  here.repo.put({ 'dist/accept.sh': 'strut accept half\n' });
  const script = ['strut accept half', 'sh dist/accept.sh'].map(bashStep);
  const { results } = await runClient({ home: here.home, cwd: here.dir, script, prompt: 'strut accept half' });
  expect(results.map(({ text }) => /cannot ask|Only a person can run/.exec(text)?.[0])).toEqual([
    'cannot ask',
    'Only a person can run',
  ]);
  expect(await waiting(here)).toEqual(BROKEN);
});

test('in the interactive client, a person refuses or allows with one key, or types the command', async ({ skip }) => {
  skip(!hasTmux, 'tmux is not installed');
  const here = await proved(await installedHome());
  const client = await openClient(here.home, here.dir, ['strut accept half', "strut accept 'rounds up'"].map(bashStep));
  onTestFinished(client.close);
  await client.expectToShow('accept edits');
  await client.say('open the pull request');
  await client.expectToShow(`${BROKEN[1]} (it is now skipped)`);
  client.press('Escape');
  await client.expectToShow('Interrupted');

  await client.say('try the other one');
  await client.expectToShow(`${BROKEN[0]} (it is now skipped)`);
  // The client ignores a key that comes just as its prompt opens.
  const logAfterEnter = () => {
    client.enter();
    return readText(join(here.home, '.claude/strut/audit.jsonl'));
  };
  await expect.poll(logAfterEnter, { timeout: 30_000, interval: 500 }).toContain('accepted on 001-cart');
  expect(await waiting(here)).toEqual([BROKEN[1]]);

  await client.say('strut accept rounds a half');
  await expect.poll(() => waiting(here), { timeout: 30_000, interval: 500 }).toEqual([]);
});
