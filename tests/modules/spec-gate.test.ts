import { describe, expect, test } from 'vitest';
import { specTemplate } from '../../src/project/repo/specs/spec-text.ts';
import { scene } from '../support/scene.ts';
import { repo, SPEC } from '../support/worlds.ts';

const refuses = async (build, content) =>
  (await scene(build).askWrite('src/new.js', content)).gates.includes('spec-gate');

test.each([
  ['001-cart', false],
  ['feat/001-cart-totals', false],
  ['001', false],
  ['001-T002-sum-prices', false],
  ['001-login', true],
  ['001-cart-T002', false],
  ['feature/AB-12-cart', false],
  ['42-Cart', false],
  ['002-cart', true],
  ['feature/1-typo', true],
  ['cart/search', true],
  ['shopping-cart', true],
])('on %s, with specs/001-cart, refused is %s', async (branch, refused) => {
  expect(await refuses((dir) => repo(dir).branch(branch))).toBe(refused);
});

const KIT_TEMPLATE =
  '# Feature: [NAME]\n**Created**: [DATE]\n- **FR-001**: System MUST [capability]\nDescribe the journey.\n';

test.each([
  ['a spec changed on the branch', { 'specs/009-x/spec.md': SPEC }, false],
  ['CRLF, a BOM and capitals', { 'specs/009-x/SPEC.md': `\uFEFF${SPEC.replaceAll('\n', '\r\n')}` }, false],
  ['a spec in one file', { 'specs/search.md': SPEC }, false],
  ['a spec in another script', { 'specs/009-x/spec.md': '# 検索\n商品を名前で探せる。\n' }, false],
  [
    'a heading that mentions a comment',
    { 'specs/009-x/spec.md': '# Strip `<!--` comments\nPages lose them.\n' },
    false,
  ],
  ['only headings', { 'specs/009-x/spec.md': '\uFEFF# Search\r\n\r\nGoals\r\n=====\r\n' }, true],
  [
    'only placeholders',
    { 'specs/009-x/spec.md': '---\ntitle: x\n---\n# Search\nTODO\n- [ ] TBD\n<!-- later\non -->\n' },
    true,
  ],
  ["strut's template", { 'specs/009-x/spec.md': specTemplate('Search').replaceAll('- ', '* ') }, true],
  [
    "Spec Kit's template",
    {
      '.specify/templates/spec-template.md': KIT_TEMPLATE,
      'specs/009-x/spec.md': KIT_TEMPLATE.replace('[DATE]', 'today'),
    },
    true,
  ],
  ['only a plan', { 'specs/009-x/plan.md': SPEC }, true],
  ['a changed constitution', { 'specs/constitution.md': SPEC }, true],
])('with %s, refused is %3$s', async (_, files, refused) => {
  expect(await refuses((dir) => repo(dir).branch('search').put(files))).toBe(refused);
});

test("another feature's pointer, and a spec changed then changed back, do not count", async () => {
  const pointer = { '.specify/feature.json': '{"feature_directory":"specs/001-cart"}' };
  const undone = (dir) =>
    repo(dir, pointer)
      .branch('search')
      .commit({ 'specs/001-cart/spec.md': 'More.' })
      .put({ 'specs/001-cart/spec.md': SPEC });
  expect(await refuses(undone)).toBe(true);
});

describe('a light branch', () => {
  const lines = (count) => Array.from({ length: count }, (_, index) => `line(${index});\n`).join('');
  const light = (dir) => repo(dir, { 'src/big.js': lines(300) }).branch('fix/x');

  test.each([
    ['50 new lines', light, 50, false],
    ['51 new lines', light, 51, true],
    ['lines committed earlier', (dir) => light(dir).commit({ 'src/a.js': lines(30) }), 21, true],
    ['untracked lines', (dir) => light(dir).put({ 'src/a.js': lines(30) }), 21, true],
    ['deleted lines', (dir) => light(dir).put({ 'src/big.js': lines(250) }), 1, true],
    ['a rewrite of the pending file', (dir) => light(dir).put({ 'src/new.js': lines(90) }), 50, false],
    ['a staged rename', (dir) => light(dir).git('mv', 'src/big.js', 'src/huge.js'), 50, false],
    ['an unstaged rename', (dir) => light(dir).put({ 'src/big.js': null, 'src/huge.js': lines(300) }), 50, false],
    ['new line endings', (dir) => light(dir).put({ 'src/big.js': lines(300).replaceAll('\n', '\r\n') }), 50, false],
    [
      'long tests and docs',
      (dir) => light(dir).put({ 'tests/a.test.js': lines(90), 'a.md': lines(90), 'a.json': lines(90) }),
      50,
      false,
    ],
  ])('with %s', async (_, build, pending, refused) => {
    expect(await refuses(build, lines(pending))).toBe(refused);
  });
});
