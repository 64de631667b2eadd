import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { scene } from '../support/scene.ts';
import { Tab } from '../support/tabs.ts';
import { worlds } from '../support/worlds.ts';

function twoTabs(build = 'ready') {
  const { repo, home } = scene(build);
  return [new Tab(repo, home), new Tab(repo, home)];
}
const holders = async (tab) =>
  JSON.parse((await tab.strut('tasks', 'status', '--json')).stdout).tasks.map(({ session }) => session);

function letMinutesPass({ home }, minutes) {
  const db = new Database(join(home, '.claude/strut/strut.db'));
  db.prepare('UPDATE claims SET activeAt = activeAt - ?').run(minutes * 60_000);
  db.close();
}

describe('a session', () => {
  test('is told its task, and what others hold', async () => {
    const [first, second] = twoTabs();
    expect(await first.start()).toContain('Your task is T001 "Sum the cart"');
    expect(await second.start()).toMatch(/Your task is T002.*Other sessions hold T001/s);
    expect(await new Tab(first.repo, first.home).start()).toContain('No task in TODO.md is free');
  });

  test('is told nothing without a task list', async () => {
    expect(await twoTabs('no-git')[0].start()).toBe('');
  });

  test('keeps its claim through Stop, compaction and /clear, and frees it at the end', async () => {
    const [tab, other] = twoTabs();
    await other.start();
    await tab.start();
    await other.fire('SessionEnd', { reason: 'other' });
    await tab.fire('Stop');
    expect(await tab.start('compact')).toContain('T002');
    await tab.fire('SessionEnd', { reason: 'clear' });
    tab.session = 'after-clear';
    expect(await tab.start('clear')).toContain('Your task is T002');
    expect(await holders(other)).toEqual([undefined, 'after-clear']);
    await tab.fire('SessionEnd', { reason: 'prompt_input_exit' });
    expect(await holders(other)).toEqual([undefined, undefined]);
  });

  test('that dies is found dead at the next look', async () => {
    const [first, second] = twoTabs();
    await first.start();
    await first.kill();
    expect(await second.start()).toContain('Your task is T001');
  });
});

describe('a lapsed claim', () => {
  test('is taken again at the next write', async () => {
    const [tab, other] = twoTabs();
    await tab.start();
    letMinutesPass(tab, 9);
    expect(await holders(other)).toEqual([tab.session, undefined]);
    letMinutesPass(tab, 1);
    expect(await holders(other)).toEqual([undefined, undefined]);
    expect((await tab.askWrite('src/a.js')).decision).toBe('pass');
    expect(await holders(other)).toEqual([tab.session, undefined]);
  });

  test.each([['next'], ['release']])('that another took stops its old holder, until `tasks %s`', async (command) => {
    const [tab, other] = twoTabs();
    await tab.start();
    letMinutesPass(tab, 10);
    expect(await other.start()).toContain('Your task is T001');
    expect((await tab.askWrite('src/a.js')).text).toMatch(/\[task-claim\] Your claim on T001 ended/);
    const chained = (joint) => tab.call('Bash', { command: `strut tasks ${command} ${joint} echo 'f();' > src/a.js` });
    expect([(await chained('&&')).gates, (await chained(';')).gates]).toEqual([[], ['task-claim']]);
    await tab.strut('tasks', command);
    expect((await tab.askWrite('src/a.js')).decision).toBe('pass');
  });
});

describe("a branch's task", () => {
  const named = (dir) => worlds.ready(dir).git('branch', '-m', '001-cart-t002').push();

  test('goes to the first session there, and another may not change its source', async () => {
    const [first, second] = twoTabs(named);
    expect(await first.start()).toContain('Your task is T002');
    expect((await first.askWrite('src/a.js')).decision).toBe('pass');
    expect((await second.askWrite('src/a.js')).gates).toEqual(['task-claim']);
    expect((await second.askWrite('README.md')).decision).toBe('pass');
    await first.kill();
    expect((await second.askWrite('src/a.js')).decision).toBe('pass');
    expect(await holders(second)).toEqual([undefined, second.session]);
  });

  test('replaces the one that the session was handed, at its first write there', async () => {
    const [tab] = twoTabs();
    await tab.start();
    tab.repo.git('branch', '-m', '001-cart-T002').push();
    await tab.askWrite('src/a.js');
    expect(await holders(tab)).toEqual([undefined, tab.session]);
  });
});

describe('a checkout that another session is editing', () => {
  const bash = (tab, command) => tab.call('Bash', { command });

  test('keeps its branch until that session ends', async () => {
    const [editor, other] = twoTabs();
    expect((await bash(other, 'git switch -c fix/x')).decision).toBe('pass');
    await editor.write('src/a.js');
    expect((await bash(other, 'git switch -c fix/x')).text).toContain('`strut branch fix/x --worktree`');
    expect((await bash(other, 'strut branch fix/x --worktree && git push -u origin HEAD')).decision).toBe('pass');
    expect((await bash(editor, 'git switch main')).decision).toBe('pass');
    await editor.fire('SessionEnd', { reason: 'other' });
    expect((await bash(other, 'git switch -c fix/x')).decision).toBe('pass');
  });

  test('makes the branch gate advise a worktree', async () => {
    const [editor, other] = twoTabs('main');
    await editor.write('README.md');
    const { gates, text } = await other.askWrite('tests/a.test.js');
    expect(gates).toEqual(['branch']);
    expect(text).toContain('--worktree`');
  });
});
