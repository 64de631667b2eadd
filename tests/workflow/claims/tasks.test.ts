import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Repo } from '../../support/repo.ts';
import { Scene, scene } from '../../support/scene.ts';
import { Tab } from '../../support/tabs.ts';

const withList = (list) => scene((dir) => new Repo(dir).init().commit({ 'TODO.md': list }));
const as = (here, session, ...args) => here.person('tasks', ...args, '--session', session, '--json');
const next = async (here, session) => JSON.parse((await as(here, session, 'next')).stdout).task;
const THREE = '- [ ] T001 One\n- [ ] T002 Two\n- [ ] T003 Three\n';

/** The order in which one worker gets through a list. */
async function order(here) {
  const ids = [];
  for (let id = await next(here, 'a'); id; id = await next(here, 'a')) {
    ids.push(id);
    await as(here, 'a', 'done');
  }
  return ids;
}

describe('next', () => {
  test('gives a session the same task again, and exits 1 with null when none is free', async () => {
    const here = withList('- [ ] T001 One\n');
    expect(JSON.parse((await as(here, 'a', 'next')).stdout)).toEqual({
      task: 'T001',
      title: 'One',
      list: 'TODO.md',
      line: 1,
    });
    expect(await next(here, 'a')).toBe('T001');
    const { code, stdout } = await as(here, 'b', 'next');
    expect([code, JSON.parse(stdout)]).toEqual([1, { task: null }]);
  });

  test.each([
    [
      'dependencies',
      '- [ ] T001 A (depends on T003)\n- [ ] T002 B\n- [ ] T003 C (depends on T002)\n',
      ['T002', 'T003', 'T001'],
    ],
    [
      'parts, optional and started tasks',
      '- [ ] 1. A\n  - [ ]* 1.1 B\n  - [ ] 1.2 C\n- [-] 2. D\n- [ ] 3. E\n',
      ['1.2', '1', '3', '1.1'],
    ],
    [
      'an open subtask under a ticked parent, and what waits for that parent',
      '- [ ] T003 C (depends on T001)\n- [x] T001 A\n  - [ ] T002 B\n',
      ['T002', 'T003'],
    ],
    ['a cycle', '- [ ] T001 A (depends on T002)\n- [ ] T002 B (depends on T001)\n', []],
  ])('honours %s', async (_, list, ids) => {
    expect(await order(withList(list))).toEqual(ids);
  });

  test('works in a plain folder, named with --project-dir', async () => {
    const { dir } = scene((at) => new Repo(at).put({ 'TODO.md': THREE }));
    expect(JSON.parse((await as(scene(), 'a', 'next', '--project-dir', dir)).stdout).task).toBe('T001');
  });

  test('passes over what is ticked in another worktree or on an unmerged branch', async () => {
    const here = withList(THREE);
    here.repo
      .branch('one')
      .commit({ 'TODO.md': THREE.replace('[ ]', '[x]') })
      .git('switch', '-q', 'main')
      .git('worktree', 'add', '-q', '../two');
    await as(new Scene(new Repo(join(here.dir, '../two')), here.home), 'a', 'done', 'T002');
    expect(await next(here, 'b')).toBe('T003');
    expect((await here.person('tasks', 'status')).stdout).toMatch(/T001 +One +in branch one, not merged/);
  });

  test('hands out a task that was reopened, though an older branch has it ticked', async () => {
    const here = withList(THREE.replace('[ ]', '[x]'));
    here.repo.branch('old').commit({ 'a.md': 'a' }).git('switch', '-q', 'main').commit({ 'TODO.md': THREE });
    expect(await next(here, 'a')).toBe('T001');
  });
});

test('only its holder or a person ends a claim, and a session cannot speak as another', async () => {
  const here = withList(THREE);
  const tab = new Tab(here.repo, here.home);
  await as(here, 'a', 'claim', 't002');
  for (const args of [
    ['claim', 'T002'],
    ['release', 'T002'],
    ['done', 'T002'],
  ]) {
    expect(await tab.strut('tasks', ...args)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('held by session a'),
    });
  }
  expect((await tab.strut('tasks', 'release', 'T002', '--session', 'a')).code).toBe(1);
  expect((await tab.strut('tasks', 'release', '--pid', `${process.pid}`)).stderr).toContain('only its own');
  expect((await here.person('tasks', 'release', 'T002')).stdout).toBe('Released T002.\n');
  expect((await tab.strut('tasks', 'claim', 'T002')).code).toBe(0);

  const { contention, sessions } = JSON.parse((await here.person('tasks', 'stats', '--json')).stdout);
  expect(contention).toMatchObject({ granted: 2, refused: 1 });
  expect(sessions.map(({ claims, refused }) => [claims, refused])).toEqual([
    [1, 0],
    [1, 1],
  ]);
});

test.each([
  ['\uFEFF# É\r\n\r\n```\r\n- [ ] T002 x\r\n```\r\n* [ ] T001 é\r\n+ [ ] T002 [ ]', '+ [ ]', '+ [x]'],
  ['- [] T002 Two\n- [ ] T003\n', '[]', '[x]'],
])('done changes no other byte of %j', async (list, box, ticked) => {
  const here = withList(list);
  expect((await as(here, 'a', 'done', 'T002')).code).toBe(0);
  expect(readFileSync(join(here.dir, 'TODO.md'), 'utf8')).toBe(list.replace(box, ticked));
});

test.each([
  [THREE, ['claim', 'T009'], 2, /no task T009/],
  [THREE, ['next', '--pid', '999999999'], 2, /not a running process/],
  [THREE, ['done'], 1, /You hold no task/],
  ['- [x] T001 A\n', ['claim', 'T001'], 1, /is done/],
  ['- [ ] T001 A (depends on T007)\n', ['claim', 'T001'], 1, /depends on T007/],
  [`${THREE}- [ ] T001 Again\n`, ['next'], 2, /Lines 1 and 4/],
])('on %j, %j exits %i', async (list, args, code, message) => {
  expect(await withList(list).person('tasks', ...args)).toMatchObject({ code, stderr: expect.stringMatching(message) });
});
