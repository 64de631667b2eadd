import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pathWith } from '../../support/home.ts';
import { must, statusOf } from '../../support/running-workflow.ts';
import { secrets } from '../../support/secrets.ts';
import { SPEC_FILES } from '../../support/spec-forms.ts';
import { SPEC } from '../../support/worlds.ts';
import { hook, isPushed, NO_CI, PR, perTask, running, step, subjects, WANTS_CI, WORKED } from './flows.ts';

test('a faulty spec is refused with its lines', async () => {
  const { refusal } = await running([step('spec-lint')], { work: { 'specs/002-totals/spec.md': `${SPEC}\nTBD` } });
  expect(await refusal()).toContain('specs/002-totals/spec.md:9: A placeholder');
});

test('a gap sends the run to its clean-up', async () => {
  const steps = [{ id: 'fix' }, step('trace', { on_fail: { goto: 'fix' } })];
  const { s, complete } = await running(steps, { branch: '002-totals' });
  await must(complete());
  await complete();
  expect(JSON.stringify(await statusOf(s))).toContain('No test that changed on this branch names AC-001');
});

test.each([
  ['Spec Kit', 'names FR-001'],
  ['Kiro', 'names 1.1'],
  ['OpenSpec', 'names Empty cart'],
])("a run lints and traces %s's spec", async (form, gap) => {
  const work = { 'specs/002-totals/spec.md': null, 'specs/002-totals/tasks.md': null, ...SPEC_FILES[form] };
  const { complete, refusal } = await running([step('spec-lint'), step('trace')], { branch: 'sum', work });
  await must(complete());
  expect(await refusal()).toContain(gap);
});

test('a task is ticked with its required subtasks', async () => {
  const work = { ...WORKED.work, 'specs/002-totals/tasks.md': '- [ ] 1. Sum\n  - [ ] 1.1 Add\n  - [ ]* 1.2 Round\n' };
  const { s, complete } = await running([perTask(step('commit'))], { ...WORKED, work });
  await must(complete());
  expect(s.repo.ask('show', 'HEAD:specs/002-totals/tasks.md')).toBe(
    '- [x] 1. Sum\n  - [x] 1.1 Add\n  - [ ]* 1.2 Round',
  );
});

describe('branch', () => {
  test('keeps a work branch', async () => {
    const { s, complete } = await running([step('branch')]);
    s.repo.branch('mine');
    await must(complete());
    expect(s.repo.ask('status', '--short', '--branch', '-uno')).toBe('## mine');
  });

  test('asks for the CI scan before any code is written', async () => {
    const { s, complete, refusal } = await running([step('branch')], { base: WANTS_CI });
    expect(await refusal()).toContain('`strut init`');
    await must(s.strut('init'));
    await must(complete());
  });

  test('asks for no CI scan by default', async () => {
    const { complete } = await running([step('branch')], { base: NO_CI });
    await must(complete());
  });
});

describe('commit', () => {
  test('is checked by the gates, and then ticks nothing', async () => {
    const work = { ...WORKED.work, 'src/key.js': `export const key = '${secrets.github_token}';\n` };
    const { s, refusal } = await running([perTask(step('commit'))], { ...WORKED, work });
    expect(await refusal()).toMatch(/\[secret-scan\].*src\/key.js/);
    expect(subjects(s)).toBe('');
    expect(readFileSync(join(s.dir, 'specs/002-totals/tasks.md'), 'utf8')).toContain('[ ]');
  });

  test("runs the repository's hooks, frees the claim, and commits once", async () => {
    const { s, complete, refusal } = await running([perTask(step('commit')), step('commit', { id: 'again' })], WORKED);
    await must(s.person('tasks', 'claim', 'T007', '--session', 'another'));
    hook(s, 'pre-commit', 'echo "tabs are banned"; exit 1');
    expect(await refusal()).toContain('tabs are banned');
    hook(s, 'pre-commit', 'exit 0');
    await must(complete());
    await must(complete());
    expect(subjects(s)).toBe('Sum the cart (T007)');
    expect(await must(s.person('tasks', 'status'))).not.toContain('another');
  });
});

describe('open-pr', () => {
  test("updates the open pull request, keeps what people wrote, and leaves a fork's alone", async () => {
    const { gh, complete } = await running([PR, { ...PR, id: 'second' }, { ...PR, id: 'third' }], WORKED);
    await must(complete());
    const own = gh.pulls.map((pull) => ({
      ...pull,
      body: `Look here first.\n${pull.body.replace('## Proof', 'And here.\n## Proof')}\nThanks.`,
    }));
    const fork = {
      number: 2,
      url: 'fork',
      body: 'Mine',
      isCrossRepository: true,
      headRepositoryOwner: { login: 'eve' },
    };
    gh.set({ pulls: own.flatMap((pull) => [pull, { ...pull, ...fork }]) });
    await must(complete());
    expect(gh.pulls.map(({ body }) => body)).toEqual([
      expect.stringMatching(
        /^Look here first.\n<!-- strut:begin -->\n## Summary.*## Proof.* -->\n\nAnd here.\nThanks.$/s,
      ),
      'Mine',
    ]);
    expect(gh.calls.at(-1)?.slice(0, 2)).toEqual(['api', 'repos/example/shop/pulls/1']);
  });

  test('aims at the protected branch that the work left', async () => {
    const { s, gh, complete } = await running([PR], { work: WORKED.work });
    s.repo.branch('develop').git('commit', '-qm', 'Ahead', '--allow-empty').push();
    await must(s.strut('branch', '002-totals'));
    await must(complete());
    expect(gh.pulls).toMatchObject([{ baseRefName: 'develop' }]);
  });

  test('pushes nothing while gh is missing or logged out', async () => {
    const { s, gh, refusal } = await running([PR], WORKED);
    expect(await refusal(await pathWith('git', 'bash'))).toContain('https://cli.github.com');
    gh.set({ loggedIn: false });
    expect(await refusal()).toContain('`gh auth login`');
    expect(isPushed(s)).toBe(false);
  });

  test('names the fix where there is no remote', async () => {
    const { refusal } = await running([PR], { ...WORKED, remote: false });
    expect(await refusal()).toContain('git remote add origin');
  });

  test('has a way on where the push wants a CI scan', async () => {
    const { s, complete, refusal } = await running([PR], { ...WORKED, base: WANTS_CI });
    expect(await refusal()).toContain('`strut init`');
    expect(isPushed(s)).toBe(false);
    await must(s.strut('init'));
    await must(complete());
    expect(isPushed(s)).toBe(true);
  });

  test('opens nothing for code that a commit hook changed after its checks', async () => {
    const { s, gh, complete, refusal } = await running([{ ...PR, gate: { require_checks: ['test'] } }], {
      ...WORKED,
      base: { '.strut.yml': 'checks: { test: node --test }' },
    });
    await must(s.strut('verify', 'test'));
    hook(s, 'pre-commit', 'echo "// formatted" >> src/cart.js; git add -A');
    expect(await refusal()).toContain('strut verify test');
    expect(gh.pulls).toEqual([]);
    await must(s.strut('verify', 'test'));
    await must(complete());
  });

  test('opens a draft under that modifier', async () => {
    const approval = { id: 'approve', completion: { require_approval: ['{spec}/'] } };
    const { s, gh, complete } = await running([approval, { ...PR, when: ['draft'] }], WORKED);
    await must(s.person('approve', '--set', 'draft'));
    await must(complete());
    await must(complete());
    expect(gh.pulls).toMatchObject([{ isDraft: true }]);
  });
});
