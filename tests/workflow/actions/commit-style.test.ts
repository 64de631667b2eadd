import { expect, test } from 'vitest';
import {
  formatSubject,
  readCommitStyle,
  type SubjectParts,
} from '../../../src/workflow/actions/commit-style/subject.ts';
import type { Files } from '../../support/repo.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { scene } from '../../support/scene.ts';
import { repo } from '../../support/worlds.ts';

const PARTS: SubjectParts = { title: 'Sum the cart.', type: 'feat', paths: ['src/cart/total.js'], ids: ['T007'] };
const FOLDERS = ['src/cart', 'src/user', 'src/cart', 'src/user'];

/** The subject in a repository with these files, whose commits have these subjects and change `FOLDERS` in turn. */
async function subjectIn(history: string[], files: Files = {}, parts: Partial<SubjectParts> = {}, author = 'Ann') {
  const s = scene((dir) => repo(dir, files, { remote: false }));
  for (const [at, subject] of history.entries()) {
    s.repo.put({ [`${FOLDERS[at % FOLDERS.length]}/${at}.js`]: '' }).git('add', '-A');
    s.repo.git('commit', '-qm', subject, `--author=${author} <a@example.com>`);
  }
  const style = await asPerson(s, (project) => readCommitStyle(project.requireCheckout()));
  return formatSubject(style, { ...PARTS, ...parts }, 72).subject;
}

const CONVENTIONAL = ['feat: add a', 'fix: mend b', 'chore: tidy c'];

test.each([
  [[], 'Sum the cart (T007)'],
  [['add a', 'mend b', 'tidy c'], 'sum the cart (T007)'],
  [CONVENTIONAL, 'feat: sum the cart (T007)'],
  [['Feature: Add a', 'Feature: Add b', 'Feature: Add c'], 'Feature: Sum the cart (T007)'],
  [['feat(cart): add a', 'fix(user): mend b', 'fix(cart)!: drop c'], 'feat(cart): sum the cart (T007)'],
  [['feat(deps): add a', 'fix(user): mend b', 'fix(misc): drop c'], 'feat: sum the cart (T007)'],
  [['basket: add a', 'people: mend b', 'basket: drop c', 'docs: say d'], 'basket: sum the cart (T007)'],
  [['src/cart: add a', 'src/user: mend b', 'src/cart: drop c'], 'src/cart: sum the cart (T007)'],
  [['[Cart] Add a', '[User] Mend b', '[Cart] Drop c'], '[Cart] Sum the cart (T007)'],
  [['AB-1: Add a', 'AB-2: Mend b', 'AB-3: Drop c'], 'Sum the cart (T007)'],
])('after %j comes %s', async (history, subject) => expect(await subjectIn(history)).toBe(subject));

test('a style that the repository has left is not followed', async () => {
  const history = [...Array(20).fill('build: bump a'), ...Array(11).fill('Add b')];
  expect(await subjectIn(history)).toBe('Sum the cart (T007)');
});

test("a bot's commits set no style", async () => {
  expect(await subjectIn(CONVENTIONAL, {}, {}, 'renovate[bot]')).toBe('Sum the cart (T007)');
});

const PRESET = { '.commitlintrc.json': '{\n\t"extends": ["@commitlint/config-conventional"]\n}' };

test.each([
  [PRESET, 'feat: sum the cart (T007)'],
  [{ 'package.json': '{ "commitlint": { "extends": "@commitlint/config-angular" } }' }, 'feat: sum the cart (T007)'],
  [{ '.pre-commit-config.yaml': 'repos:\n- hooks:\n  - id: conventional-pre-commit' }, 'feat: sum the cart (T007)'],
  [{ '.commitlintrc': 'rules: { subject-max-length: [2, always, 15] }' }, 'Sum the… (T007)'],
  [{ '.commitlintrc': '{ broken' }, 'Sum the cart (T007)'],
  [
    {
      '.commitlintrc.yml':
        'rules:\n  type-enum:\n  - 2\n  - always\n  - [feature]\n  subject-case: [2, always, sentence-case]',
    },
    'feature: Sum the cart (T007)',
  ],
  [
    {
      'commitlint.config.ts': `export default { extends: ['@commitlint/config-conventional'], rules: {
        // 'type-enum': [2, 'always', ['old']],
        'scope-empty': [RuleConfigSeverity.Error, 'never'],
        'scope-enum': [2, 'always', [
          'api', // the server
          'cart',
        ]],
        'subject-case': [2, 'always', 'lower-case'],
        'header-max-length': [2, 'always', 27],
      } };`,
    },
    'feat(cart): sum the… (t007)',
  ],
  [
    {
      'commitlint.config.js':
        "module.exports = { rules: { 'type-enum': [2, 'always', types], 'scope-empty': [0, 'never'] } }",
    },
    'feat: sum the cart (T007)',
  ],
])('under %j it is %s', async (files, subject) => expect(await subjectIn([], files)).toBe(subject));

test.each([
  [{}, { title: 'API keys expire', type: 'docs' }, 'docs: API keys expire (T007)'],
  [PRESET, { title: 'fix(Cart): Round' }, 'fix(cart): round (T007)'],
  [PRESET, { title: 'API keys expire', type: 'test' }, 'test: `API` keys expire (T007)'],
  [{}, { title: 'fix(cart): Round `a_b`', ids: ['1.2'] }, 'fix(cart): round `a_b` (task 1.2)'],
  [
    {},
    { title: 'Round each price '.repeat(9) },
    `feat: round each price ${'Round each price '.repeat(2)}Round… (T007)`,
  ],
] as [Files, Partial<SubjectParts>, string][])(
  'a title is fitted to the style: %j %j',
  async (files, parts, subject) => {
    expect(await subjectIn(CONVENTIONAL, files, parts)).toBe(subject);
  },
);
