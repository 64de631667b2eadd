import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { statOf } from '../../../src/shared/files.ts';
import { acceptPolicy } from '../../support/accept.ts';
import { scene } from '../../support/scene.ts';
import { put } from '../../support/scratch.ts';

const bash = (here, command) => here.call('Bash', { command });
const say = (here, prompt, fields) => here.fire('UserPromptSubmit', { prompt, ...fields });
const gatesOnWrite = async (here) => (await here.askWrite('src/a.js')).gates;
const logOf = async (here) => JSON.parse((await here.person('log', '--json')).stdout);

test.each(['approve', 'reject --reason x', 'waive branch --branch --reason x', 'off', 'on', 'trust'])(
  "`strut %s` refuses in an agent's shell, and points to chat",
  async (line) => {
    const { code, stderr } = await scene().strut(...line.split(' '));
    expect([code, stderr]).toEqual([1, expect.stringContaining('alone as a chat message')]);
  },
);

describe('off', () => {
  test('covers the repository and its worktrees, keeps the guards and the log, and ends with `on`', async () => {
    const here = scene('main');
    const other = scene('main', here.home);
    const worktree = `${here.dir}-two`;
    here.repo.ask('worktree', 'add', '--detach', worktree);
    await here.person('off');
    expect(await gatesOnWrite(here)).toEqual([]);
    expect((await here.askWrite(`${worktree}/src/a.js`)).decision).toBe('pass');
    expect(await gatesOnWrite(other)).toContain('branch');
    expect((await bash(here, 'git stash clear')).gates).toEqual(['danger']);
    expect((await here.person('status')).stdout).toMatch(/^Off +in this project/m);
    await here.person('on');
    expect(await gatesOnWrite(here)).toContain('branch');
    expect((await logOf(here)).map(({ kind }) => kind)).toEqual(['off', 'hook', 'hook', 'hook', 'on', 'hook']);
  });

  test('--all covers the guards too, and chat can still end it', async () => {
    const here = scene('main');
    await say(here, 'strut off --all');
    expect((await bash(scene('main', here.home), 'git stash clear')).decision).toBe('pass');
    await say(here, 'strut on');
    expect((await bash(here, 'git stash clear')).decision).toBe('deny');
  });

  test('works with a broken policy and a corrupt database', async () => {
    const here = scene('main');
    put(here.home, { '.claude/strut/strut.db': 'not a database '.repeat(500) });
    here.repo.put({ '.strut.yml': 'gates: [' });
    expect((await here.askWrite('src/a.js')).text).toMatch(/can type `strut off`\.$/);
    expect((await here.person('off')).code).toBe(0);
    expect(await gatesOnWrite(here)).toEqual([]);
  });

  test('in a plain folder covers the folders beneath it', async () => {
    const here = scene();
    put(here.dir, { 'deep/.strut.yml': 'gates: [' });
    await here.person('off');
    expect((await here.askWrite('deep/a.js')).decision).toBe('pass');
  });
});

describe('waive', () => {
  test('the command that a refusal ends with sets one gate aside, for its time, and is logged', async () => {
    const here = scene('no-test');
    const [, command] = /`(strut waive)`/.exec((await here.askWrite('src/a.js')).text);
    expect((await say(here, command)).notice).toMatch(/for 30m, after the refusal of: Write .*\ntest-first is waived/);
    expect(await gatesOnWrite(here)).toEqual([]);
    expect((await logOf(here)).at(-1)).toMatchObject({ decision: 'waived', gates: ['test-first'] });
    expect((await here.person('status')).stdout).toMatch(/^Waiver +test-first is waived until/m);
    vi.setSystemTime(Date.now() + 31 * 60_000);
    onTestFinished(() => void vi.useRealTimers());
    expect(await gatesOnWrite(here)).toEqual(['test-first']);
  });

  const waived = async (here: Scene): Promise<string[]> =>
    JSON.parse((await here.person('status', '--json')).stdout)
      .waivers.map(({ gate }) => gate)
      .sort();

  test("alone, it covers each gate that refused, but no warning, no guard and not the agent's own try", async () => {
    const here = scene('no-test');
    here.repo.git('switch', '-qc', 'other');
    const { text } = await bash(here, 'git push --force; echo "f();" > src/a.js && git add -A && git commit -m x');
    expect(text).toContain('can type `strut waive danger` and `strut waive`.');
    expect((await bash(here, 'strut waive')).gates).toEqual(['self-protect']);
    expect((await here.person('waive')).stdout).toContain('A guard is waived only by name: `strut waive danger`.');
    expect(await waived(here)).toEqual(['spec-gate', 'test-first']);
    expect((await here.person('waive', 'danger')).code).toBe(0);
    expect(await waived(here)).toContain('danger');
  });

  test('alone, it waives nothing for a stale refusal, or for that of another repository', async () => {
    const here = scene('no-test');
    await scene('no-test', here.home).askWrite('src/a.js');
    expect((await here.person('waive')).stderr).toContain('Nothing was refused here');
    await here.askWrite('src/a.js');
    vi.setSystemTime(Date.now() + 31 * 60_000);
    onTestFinished(() => void vi.useRealTimers());
    expect((await here.person('waive')).stderr).toContain('Nothing was refused here');
  });

  test("with two tabs, the chat means its own tab's refusal, and a terminal has to choose", async () => {
    const here = scene('no-test');
    const first = here.session;
    await here.askWrite('src/a.js');
    here.session = 'second';
    await bash(here, 'git push origin HEAD:main');
    expect((await here.person('waive')).stderr).toMatch(/`strut waive branch`.*\n.*`strut waive test-first`/);
    here.session = first;
    await say(here, 'strut waive');
    expect(await waived(here)).toEqual(['test-first']);
  });

  test('--branch holds on that branch only, and `on` ends it', async () => {
    const here = scene('ready');
    await here.person('waive', 'danger', '--branch', '--reason', 'tidying', 'up');
    expect((await bash(here, 'git stash clear')).decision).toBe('pass');
    expect((await bash(here, 'git switch main && git stash clear')).gates).toContain('danger');
    await here.person('on');
    expect((await bash(here, 'git stash clear')).gates).toContain('danger');
  });

  test('a damaged file grants nothing', async () => {
    const here = scene('no-test');
    await here.person('waive', 'test-first', '--for', '1h30m', '--reason', 'x');
    const grants = join(here.home, '.claude/strut/grants');
    const [, file] = readdirSync(grants, { recursive: true });
    writeFileSync(join(grants, file), '{"format":1,"gra');
    expect(await gatesOnWrite(here)).toEqual(['test-first']);
  });

  test.each([
    ['brnch --for 1h --reason x', /Did you mean.*branch/],
    ['branch --for 1h', /--reason/],
    ['branch --reason x', /how long/],
    ['branch --for -5m --reason x', /such as 30m/],
    ['branch --for 99d --reason x', /at most 30 days/],
    ['branch --for 1h --branch --reason x', /cannot be used with/],
  ])('%s is bad usage', async (line, message) => {
    expect(await scene().person('waive', ...line.split(' '))).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

describe('trust', () => {
  test.each([
    ['gates: { danger: off }', 'git stash clear'],
    ['gates: { danger: warn }', 'git stash clear'],
    ['gates: { self-protect: off }', 'strut approve'],
    ['gates: { branch: off }\nbranches: { protected: [] }', 'git push --force-with-lease origin HEAD:develop'],
  ])('%j counts only while trusted', async (policy, command) => {
    const here = scene('ready');
    here.repo.ask('push', 'origin', 'HEAD:develop');
    here.repo.put({ '.strut.yml': policy });
    await acceptPolicy(here);
    expect(await bash(here, command)).toMatchObject({
      decision: 'deny',
      text: expect.stringContaining('`strut trust`'),
    });
    expect((await here.person('status')).stdout).toMatch(/^Policy +not trusted/m);
    expect((await here.person('trust')).stdout).toContain(policy.split('\n')[0]);
    expect((await bash(here, command)).gates).not.toContain('self-protect');
    expect((await bash(here, command)).text).not.toContain('strut refused');
    here.repo.put({ '.strut/modules/new.js': '' });
    expect((await bash(here, command)).decision).toBe('deny');
  });

  test('an untrusted policy can tighten a guard, but cannot stop the log', async () => {
    const here = scene('ready');
    put(here.home, { '.claude/strut/policy.yml': 'gates: { danger: off }' });
    expect((await bash(here, 'git stash clear')).decision).toBe('pass');
    here.repo.put({ '.strut.yml': 'gates: { danger: block, audit-logger: off }' });
    await acceptPolicy(here);
    expect((await bash(here, 'git stash clear')).decision).toBe('deny');
    expect(await logOf(here)).toHaveLength(2);
  });
});

describe('in chat', () => {
  test.each(['  strut  off \n', '`strut off`', '```sh\nstrut off\n```', 'Strut\u00a0off', ' ! strut off'])(
    '%j is carried out',
    async (prompt) => {
      const here = scene('main');
      expect(await say(here, prompt)).toMatchObject({
        decision: 'pass',
        notice: expect.stringContaining('strut is off'),
        text: expect.stringContaining('has carried it out'),
      });
      expect(await gatesOnWrite(here)).toEqual([]);
    },
  );

  const untouched = scene('main');
  test.each([
    ['should I type strut off?', {}],
    ['strut off is broken', {}],
    ['strut off\nand then fix it', {}],
    ['strut off; echo', {}],
    ['strut off', { source: 'schedule_wakeup' }],
    ['strut off', { agent_id: 'a1' }],
  ])('%j %j is not', async (prompt, fields) => {
    expect((await say(untouched, prompt, fields)).decision).toBe('pass');
    expect(await gatesOnWrite(untouched)).toContain('branch');
  });

  test('words are data', async () => {
    const here = scene('main');
    const reason = "it's $(touch made) `touch made`";
    await say(here, `strut waive branch --for “10 min” --reason ${reason}`);
    expect((await logOf(here))[0]).toMatchObject({ session: here.session, detail: { reason } });
    expect(statOf(join(here.dir, 'made'))).toBeUndefined();
  });
});

describe('with a broken policy', () => {
  const here = scene('ready');
  here.repo.put({ '.strut.yml': 'gates: [' });

  test.each([
    ['cat .strut.yml | head -5; ls', 'pass'],
    ['git status --short && git diff && git log -3 && git branch', 'pass'],
    ['strut status; strut doctor; strut log 2>&1 | tail', 'pass'],
    ["sed -i '$d' .strut.yml", 'ask'],
    ['rm .strut.yml', 'ask'],
    ['npm test', 'deny'],
    ['echo hi > notes.md', 'deny'],
    ['git commit -am x', 'deny'],
  ])('%s: %s', async (command, decision) => {
    const answer = await bash(here, command);
    expect(answer.decision, answer.text).toBe(decision);
  });
});
