import { describe, expect, test } from 'vitest';
import { Workspace } from '../../../src/project/workspace.ts';
import { ghProblems } from '../../../src/workflow/actions/gh.ts';
import { bareEnv } from '../../support/environment.ts';
import { must } from '../../support/running-workflow.ts';
import { secrets } from '../../support/secrets.ts';
import { SPEC } from '../../support/worlds.ts';
import { hook, PR, perTask, running, step, subjects, TESTS, WORKED } from './flows.ts';

const SPEC_FILE = 'specs/002-totals/spec.md';
const TASKS_FILE = 'specs/002-totals/tasks.md';
const COMMITLINT = { '.commitlintrc': 'extends: ["@commitlint/config-conventional"]' };
const NO_PROOF = { '.strut.yml': 'gates: { proof: off }' };

test("a run with no intent follows the repository's template and commit style, and shows what happened", async () => {
  const base = {
    ...COMMITLINT,
    '.github/pull_request_template.md': '## Description\n\n## Testing\n\n## Checklist\n- [ ] I read the guide\n',
    '.strut.yml': 'checks: { test: node --test, lint: false }\ngates: { docs: off, test-first: warn }',
  };
  const spec = `${SPEC.replace('totals 5.', 'totals 5, joined by `_`.')}\n## Problem\nTotals are *always* 0.\n`;
  const approve = { id: 'approve', completion: { require_approval: ['{spec}/'] }, on_reject: 'spec' };
  const steps = [{ id: 'spec' }, approve, perTask(step('commit')), PR];
  const { s, gh, complete } = await running(steps, { ...WORKED, base, work: { ...WORKED.work, [SPEC_FILE]: spec } });
  hook(s, 'commit-msg', 'grep -q "^feat: [a-z]" "$1"');
  await must(complete());
  await must(s.person('reject', '--reason', 'Use *args, as @ann said'));
  await must(complete());
  await must(s.person('approve'));
  for (const _ of ['approve', 'commit', 'open-pr']) await must(complete());

  expect(s.repo.ask('log', '-1', '--format=%B')).toBe(
    `feat: sum the cart (T007)\n\nSpec: ${SPEC_FILE}\nCriteria: AC-001`,
  );
  const [{ title, body = '' } = {}] = gh.pulls;
  expect(title).toBe('feat: cart totals (T007)');
  const [open, folded] = body.split('- [ ] I read the guide');
  expect(open).toMatch(
    /^## Description\n.*Add up the cart\n\nTotals are always 0.*## Testing.*A changed test fails without/s,
  );
  expect(open).toContain('- The lint check is off.\n- The gate docs is off.\n- The gate test-first only warns.');
  expect(folded).toContain('<summary>History: 1 rejection or answer from a person</summary>');
  expect(folded).toContain('> Use \\*args, as `@ann` said');
  expect(folded).toContain('joined by `_`.');
});

test.each([
  ['docs', { 'docs/guide.md': '# Totals\n' }, 'docs', 'a change of documentation'],
  ['tests', TESTS, 'test', 'a change of tests'],
  ['refactor', WORKED.work, 'refactor', 'a refactoring'],
])('a [%s] task gives the type, and the body says that no test failed', async (tag, files, type, words) => {
  const work = { ...files, [TASKS_FILE]: `- [ ] T007 [P] [${tag}] Tidy the cart\n` };
  const base = { ...COMMITLINT, ...NO_PROOF };
  const { s, gh, complete } = await running([perTask(step('commit')), PR], { ...WORKED, base, work });
  await must(complete());
  await must(complete());
  expect(subjects(s)).toBe(`${type}: tidy the cart (T007)`);
  expect(gh.pulls[0]?.title).toBe(`${type}: cart totals (T007)`);
  expect(gh.pulls[0]?.body).toContain(`This is ${words}, so there is no proof that a test fails without it.`);
});

test.each([
  ['Feature Specification: Gift cards', 'Add it', 'Gift cards (T007)'],
  ['Requirements Document', 'fix the `a_b` total. It is wrong.', 'Fix the `a_b` total (T007)'],
  ['002-totals', `[docs] Sum $(it) with ${secrets.github_token}`, 'Sum $(it) with [masked] (T007)'],
  [
    'Add up all',
    `Add up all of the ${'prices and '.repeat(20)}`,
    `Add up all of the ${'prices and '.repeat(6)}prices… (T007)`,
  ],
])('under the heading %s, the request %s gives a title', async (heading, change, title) => {
  const work = { ...WORKED.work, [SPEC_FILE]: SPEC.replace('Cart totals', heading) };
  const { gh, complete } = await running([PR], { ...WORKED, base: NO_PROOF, work, change });
  await must(complete());
  expect(gh.pulls).toMatchObject([{ title, body: expect.stringContaining('**There is no proof') }]);
});

test('a message that a hook refuses can be replaced', async () => {
  const { s, complete, refusal } = await running([perTask(step('commit', { commands: ['git commit'] }))], WORKED);
  hook(s, 'commit-msg', 'grep -q SHOP- "$1"');
  const line = /first run `(.*?)`/.exec(await refusal())?.[1]?.replace('MESSAGE', 'SHOP-1') ?? '';
  expect(line).toMatch(/git commit/);
  expect(await s.call('Bash', { command: line })).toMatchObject({
    decision: 'pass',
  });
  s.repo.git('commit', '-qm', 'SHOP-1');
  await must(complete());
  expect(subjects(s)).toBe('SHOP-1');
});

describe('gh', () => {
  test.each([
    [
      'git@git.example.com:a/b.git',
      'HTTP 401: Bad credentials',
      'not logged in to git.example.com. Next: run `gh auth login --hostname git.example.com`',
    ],
    ['work:a/b.git', 'HTTP 401: Bad credentials', 'not logged in to GitHub. Next: run `gh auth login` '],
    [
      'https://me:hunter2@gitlab.example.com/a/b',
      'none of the git remotes configured point to a known GitHub host',
      'if gitlab.example.com is GitHub, or else run `git remote set-url origin URL`',
    ],
    [
      'ssh://git@example.com:22/a/b',
      "Could not resolve to a Repository with the name 'a/b'.",
      'cannot see the repository a/b. Next: run `gh auth login --hostname example.com`',
    ],
    ['https://example.com/a/b', `timeout with ${secrets.github_token}`, 'gh repo view failed: timeout with [masked].'],
  ])('for %s, "%s" is explained', async (url, failure, advice) => {
    const { s, gh } = await running([PR], WORKED);
    s.repo.git('remote', 'set-url', 'origin', url);
    const problems = async () => {
      const workspace = new Workspace({ cwd: s.dir, env: { ...bareEnv(s.home), PATH: gh.PATH } });
      return ghProblems(await workspace.currentProject()).finally(() => workspace.store.close());
    };
    expect(await problems()).toEqual([]);
    gh.set({ failure });
    expect(await problems()).toEqual([expect.stringContaining(advice)]);
  });
});
