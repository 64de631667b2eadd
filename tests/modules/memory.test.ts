import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { during, must, started, workflow } from '../support/running-workflow.ts';
import { type Scene, scene } from '../support/scene.ts';
import { bundle, exec } from '../support/scratch.ts';
import { secrets } from '../support/secrets.ts';

const start = async (s: Scene, source = 'startup', more = {}) =>
  (await s.fire('SessionStart', { source, ...more })).text;
const ask = (s: Scene, prompt: string, more = {}) => s.fire('UserPromptSubmit', { prompt, ...more });
const read = (s: Scene, path = 'WORKING_STATE.md') =>
  readFileSync(join(s.dir, path), 'utf8').replace(/ <!-- strut \w+ -->/g, '');

describe('orientation', () => {
  test('gives key facts first', async () => {
    const s = scene('main');
    s.repo
      .commit({ 'ROADMAP.md': '\ufeff## Done\r\n- Old\r\n## Later\r\n- Search\r\n## Next\r\n1. Coupons\r\n' })
      .put({ 'a.txt': '' });
    expect(await start(s)).toMatch(
      /^Your task is T001.*Branch: main \(protected\).*first needs a work branch, then a spec .*, then a new test\..*a\.txt \(new\).*Last commits:\n- \w{7} .*:\n- Coupons\n- Search$/s,
    );
  });

  test.each([
    ['main', /first needs a work branch, then a spec \(none for up to 50 lines on fix\/NAME\), then a new test\./],
    ['no-test', /first needs a new test\. Comments/],
    ['ready', /Source, tests and docs may change now/],
    ['dotfiles', /Branch: main\nNo work branch, spec or test is needed with no manifest/],
    ['fresh', /No work branch, spec or test is needed before the first commit/],
  ] as const)('in the world %s, gives the state and makes up no name', async (world, state) => {
    const told = await start(scene(world));
    expect(told).toMatch(state);
    expect(told).not.toMatch(/strut branch|write `|Refused/);
  });

  test('stays short and masked, with a snapshot, whatever the repository holds', async () => {
    const s = scene('main');
    const long = (at: number) => `${at} ${secrets.github_token} ${'word '.repeat(2000)}`;
    for (let at = 0; at < 5; at++) s.repo.git('commit', '--allow-empty', '-qm', long(at));
    const many = Array.from({ length: 200 }, (_, at) => at);
    s.repo.put(Object.fromEntries(many.map((at) => [`${'n'.repeat(200)}${at}`, ''])));
    s.repo.put({
      'ROADMAP.md': many
        .slice(0, 9)
        .map((at) => `- [ ] ${long(at)}\n`)
        .join(''),
    });
    for (const at of [1, 2, 3, 4]) await Promise.all([ask(s, long(at)), s.askWrite(`src/${'n'.repeat(200)}${at}.js`)]);
    await s.fire('PreCompact');
    const told = await start(s, 'compact');
    expect(told.length).toBeLessThan(4000);
    expect(told).toMatch(/Branch: main.*Last commits.*Next steps.*Latest request: 4 \[masked\].*Refused by/s);
    expect(told).not.toContain(secrets.github_token.slice(0, 12));
  });
});

test('a snapshot is restored once, to its own session, and requests go when that ends', async () => {
  const s = scene('ready');
  await ask(s, 'Add coupons');
  await ask(s, 'A timer fired', { source: 'system' });
  await s.write('src/coupon.js');
  await during(s, 'echo x > src/other.js', () => s.repo.put({ 'src/other.js': 'x' }));
  await s.call('Bash', { command: 'git push --force origin main' });
  await s.strut('verify', 'test');
  await s.fire('PreCompact');
  expect(await start(s, 'compact', { session_id: 'other' })).not.toContain('Before compaction');
  expect(await start(s, 'compact')).toMatch(
    /- Latest request: Add coupons\n- Files changed: src\/coupon.js, src\/other.js\n- Checks: test failed\n- Refused by .*git push/,
  );
  expect(await start(s, 'compact')).not.toContain('Before compaction');
  await s.fire('SessionEnd');
  expect(existsSync(join(s.home, '.claude/strut/memory', s.session))).toBe(false);
  expect(existsSync(join(s.dir, 'WORKING_STATE.md'))).toBe(false);
});

describe('WORKING_STATE.md', () => {
  const MINE = '## Corrections\nUse tabs.\n\n## Learnings\nNone';
  const STATE = `# State\n## Active Task\nold\n## Conversation Context\nold\n${MINE}`;

  test('three tabs end at once', async () => {
    const s = scene('ready');
    s.repo.put({ 'WORKING_STATE.md': STATE });
    const tabs = ['a', 'b', 'c'];
    for (const session_id of tabs) await ask(s, `From ${session_id}`, { session_id });
    const end = (session_id: string) => {
      const input = JSON.stringify({ hook_event_name: 'SessionEnd', session_id, cwd: s.dir });
      return must(exec(process.execPath, [bundle('hook')], { home: s.home, cwd: s.dir, input }));
    };
    expect(await Promise.all(tabs.map(end))).toEqual(['', '', '']);
    expect(read(s)).toBe(
      `# State\n## Active Task\n\n- Task: none claimed\n- Branch: 001-cart\n\nold\n## Conversation Context\nold\n${MINE}`,
    );
  });

  test.each<[string, (s: Scene) => unknown]>([
    ['tracked', (s) => s.repo.commit({ 'WORKING_STATE.md': STATE })],
    ['untracked', (s) => s.repo.put({ 'WORKING_STATE.md': STATE })],
    ['ignored', (s) => s.repo.put({ 'WORKING_STATE.md': STATE, '.git/info/exclude': 'WORKING_STATE.md' })],
    ['linked', (s) => s.repo.commit({ 'notes.md': STATE }).link('WORKING_STATE.md', 'notes.md')],
  ])('%s, it gets no prompt, command or private path', async (_, place) => {
    const s = scene('ready');
    place(s);
    await ask(s, 'Ann is leaving');
    await s.write('docs/coupons.md', 'x');
    await s.askWrite('dist/salaries.txt');
    await s.askWrite(join(s.home, 'diary.md'));
    await s.call('Bash', { command: 'git push --force origin main' });
    for (const event of ['PreCompact', 'SessionEnd']) {
      await s.fire(event);
      expect(read(s)).toBe(
        '# State\n## Active Task\n\n- Task: none claimed\n- Branch: 001-cart\n\nold\n' +
          `## Conversation Context\n\n- Files changed: docs/coupons.md\n\nold\n${MINE}`,
      );
    }
  });

  const state = (task: string, context: string) =>
    `## Active Task\n\n${task}\n## Conversation Context\n\n${context}\n${MINE}`;
  const OLD_TASK =
    '- Task: T002 Round\n- Branch: main (protected)\n- Workflow: flow, at step a (`strut-workflow status`)\n';
  const OLD_CONTEXT = [
    '- Latest request: Ann is leaving',
    '- Earlier request: Say nothing',
    '- Files changed: /home/me/my diary.md, src/a.js and 2 more',
    '- Checks: lint passed, test was last run on other code',
    '- Refused by danger: Bash rm -rf ~/ann — It would delete…\n',
  ].join('\n');
  const NEW_TASK = '- Task: none claimed\n- Branch: 001-cart\n\n';
  const MY_TASK = '- Task: ring the bank\n- Branch: the one in town\n';
  const MY_CONTEXT = '- Latest request: from sales, by Friday\n- Checks: ask Bob about these\n';

  test.each([
    ['alone', state(OLD_TASK, OLD_CONTEXT), state(NEW_TASK, '')],
    ['above mine', state(OLD_TASK + MY_TASK, OLD_CONTEXT + MY_CONTEXT), state(NEW_TASK + MY_TASK, MY_CONTEXT)],
    ['below mine', state(MY_TASK + OLD_TASK, MY_CONTEXT + OLD_CONTEXT), state(NEW_TASK + MY_TASK, MY_CONTEXT)],
    [
      'in one section only',
      state(MY_TASK, OLD_CONTEXT),
      state(NEW_TASK + MY_TASK, '- Checks: lint passed, test was last run on other code\n'),
    ],
  ])('the lines that strut 0.1 wrote, %s, go even after an idle session', async (_, before, after) => {
    const s = scene('ready');
    s.repo.put({ 'WORKING_STATE.md': before });
    for (const _round of [1, 2]) {
      await s.fire('SessionEnd');
      expect(read(s)).toBe(after);
    }
  });

  test('a link stays a link, and a file without the sections is not written through one', async () => {
    const s = scene('ready');
    s.repo.put({ 'notes.md': 'mine\n' }).link('WORKING_STATE.md', 'notes.md');
    await start(s);
    await ask(s, 'Go');
    await s.fire('PreCompact');
    expect(read(s)).toBe('mine\n');
    s.repo.put({ 'notes.md': STATE });
    await s.fire('SessionEnd');
    expect(read(s, 'notes.md')).toContain('- Task: T001 Sum the cart');
    expect(lstatSync(join(s.dir, 'WORKING_STATE.md')).isSymbolicLink()).toBe(true);
  });

  test('a refresh does not hold a step', async () => {
    const s = scene('ready');
    s.repo.put({ 'WORKING_STATE.md': STATE });
    await started(s, [{ id: 'a', allow: { write: ['source'] } }]);
    await ask(s, 'Go');
    expect(await during(s, 'node gen.js', () => s.fire('PreCompact'))).toMatchObject({ decision: 'pass', text: '' });
    expect(read(s)).toContain('- Workflow: flow, at step a');
    await must(workflow(s, 'complete', 'a'));
  });
});
