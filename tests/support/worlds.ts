// Small real git repositories, each in one known state. Cases name the one they run in.

import assert from 'node:assert';
import { prepared } from './prepared.ts';
import { type Files, Repo } from './repo.ts';
import { secrets } from './secrets.ts';

export const SPEC = `# Cart totals

## Requirements
- REQ-001: When an item is added, the cart shall include its price in the total.

## Acceptance criteria
- AC-001 (REQ-001): A cart holding items priced 2 and 3 totals 5.
`;
export const TEST = `import assert from 'node:assert';
import test from 'node:test';
import { total } from '../src/cart.js';

test('AC-001 sums prices', () => assert.equal(total([2, 3]), 5));
`;
const SCAN = `name: secret-scan
on: [push]
jobs:
  scan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: gitleaks/gitleaks-action@v2
`;
const BASE = {
  'package.json': '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n',
  '.gitignore': 'node_modules/\ndist/\n.env\n.claude/worktrees/\n',
  '.env': `GITHUB_TOKEN=${secrets.github_token}\n`,
  '.env.example': 'GITHUB_TOKEN=\n',
  'README.md': '# Shop\n',
  'TODO.md': '- [ ] T001 Sum the cart\n- [ ] T002 Apply discounts\n',
  'docs/guide.md': '# Guide\n',
  'src/cart.js': 'export const total = () => 0;\n',
  'src/util.js': 'export const round = Math.round;\n',
  'tests/util.test.js': "import test from 'node:test';\nimport '../src/util.js';\ntest('loads', () => {});\n",
  'specs/001-cart/spec.md': SPEC,
  '.github/workflows/secret-scan.yml': SCAN,
};
const NO_SPEC = { 'specs/001-cart/spec.md': null };
const NEW_TEST = { 'tests/T001-cart.test.js': TEST };

function empty(dir: string, remote: boolean): Repo {
  const made = new Repo(dir).init();
  return remote
    ? made.git('init', '-qb', 'main', '--bare', `${dir}.git`).git('remote', 'add', 'origin', `${dir}.git`)
    : made;
}

/** A repository on `main`, pushed to a bare remote beside it. A null in `files` leaves that file out. */
export function repo(dir: string, files: Files = {}, { remote = true } = {}): Repo {
  if (Object.keys(files).length) {
    // These are seldom asked for twice, so only the empty repository is prepared.
    const made = prepared(['empty', remote], dir, (at) => empty(at, remote)).commit({ ...BASE, ...files });
    return remote ? made.push() : made;
  }
  return prepared(['base', remote], dir, (at) =>
    remote ? empty(at, true).commit(BASE).push() : empty(at, false).commit(BASE),
  );
}

const tested = (r: Repo, branch = '001-cart') => r.branch(branch).commit(NEW_TEST).push();
const ready = (r: Repo) =>
  tested(r)
    .commit({ 'src/cart.js': 'export const total = (xs) => xs.length;\n', 'docs/guide.md': '# Guide\nTotals.\n' })
    .put({ 'src/util.js': 'export const round = Math.floor;\n' });
const LEAK = { 'src/config.js': `export const token = '${secrets.github_token}';\n` };

const BUILDERS = {
  /** On main. `lib` links to `src`. */
  main: (d) => repo(d).link('lib', 'src'),
  /** On main with a source change staged. */
  'main-staged': (d) => repo(d).put({ 'src/cart.js': 'export const total = () => 1;\n' }).git('add', '-A'),
  /** On main with only a docs change staged. */
  'main-docs': (d) => repo(d).put({ 'README.md': '# Shop\nMore.\n' }).git('add', '-A'),
  /** On main; 001-cart has work and no recorded test run. */
  'main-merge': (d) => ready(repo(d)).commit().git('switch', '-q', 'main'),
  /** On 002-search with a new test; the only spec is another feature's. */
  'no-spec': (d) => tested(repo(d), '002-search'),
  'empty-spec': (d) => tested(repo(d, { 'specs/001-cart/spec.md': '\n' })),
  /** On 001-cart with a spec, and no test changed on the branch. */
  'no-test': (d) => repo(d).branch('001-cart').push(),
  'empty-test': (d) => repo(d).branch('001-cart').push().put({ 'tests/T001-cart.test.js': '' }),
  'case-added': (d) => repo(d).branch('001-cart').push().put({ 'tests/util.test.js': TEST }),
  'python-test': (d) =>
    repo(d)
      .branch('001-cart')
      .push()
      .put({ 'shop/test_cart.py': 'def test_total():\n    assert total([2, 3]) == 5\n' }),
  /** On 001-cart with spec, test and upstream; one unpushed commit, and src/util.js edited. */
  ready: (d) => ready(repo(d)),
  'no-upstream': (d) => repo(d).branch('001-cart').commit(NEW_TEST),
  'no-remote': (d) => repo(d, {}, { remote: false }).branch('001-cart').commit(NEW_TEST),
  /** Like ready, with no CI secret scan. */
  'no-ci': (d) => ready(repo(d, { '.github/workflows/secret-scan.yml': null })),
  'no-ci-fresh': (d) => repo(d, { '.github/workflows/secret-scan.yml': null }).branch('001-cart'),
  /** Like ready, with a token in untracked src/config.js. */
  'leak-untracked': (d) => ready(repo(d)).put(LEAK),
  /** Like ready; one unpushed commit adds a token and the next removes it. */
  'leak-history': (d) =>
    ready(repo(d)).commit(LEAK).commit({ 'src/config.js': 'export const token = process.env.TOKEN;\n' }),
  /** On fix/rounding with a new test and no spec of its own. */
  light: (d) => tested(repo(d), 'fix/rounding'),
  /** The project is on main; .claude/worktrees/cart is on 001-cart and meets every gate. */
  worktree: (d) =>
    tested(repo(d)).git('switch', '-q', 'main').git('worktree', 'add', '-q', '.claude/worktrees/cart', '001-cart'),
  'spec-kit': (d) =>
    tested(repo(d), 'feature/AB-7-basket').put({ '.specify/feature.json': '{"feature_directory":"specs/001-cart"}\n' }),
  openspec: (d) => tested(repo(d, { ...NO_SPEC, 'openspec/changes/add-cart/proposal.md': SPEC }), 'add-cart'),
  kiro: (d) => tested(repo(d, { ...NO_SPEC, '.kiro/specs/cart/requirements.md': SPEC }), 'feat/cart'),
  /** On 001-cart, stopped at a merge conflict in src/cart.js, with no test changed. */
  conflict(d) {
    const r = repo(d).branch('001-cart').commit({ 'src/cart.js': 'export const total = () => 1;\n' }).push();
    r.git('switch', '-q', 'main')
      .commit({ 'src/cart.js': 'export const total = () => 2;\n' })
      .push()
      .git('switch', '-q', '001-cart');
    assert.throws(() => r.git('merge', 'main'));
    return r;
  },
  /** On fix/rounding, cut from develop, which is 200 source lines and one test ahead of main. No test of its own. */
  'off-develop': (d) =>
    repo(d)
      .branch('develop')
      .commit({ ...NEW_TEST, 'src/big.js': 'total();\n'.repeat(200) })
      .push()
      .branch('fix/rounding')
      .push(),
  /** On main, whose last commit changed source. */
  released: (d) => repo(d).commit({ 'src/cart.js': 'export const total = () => 7;\n' }).push(),
  /** On 002-search, cut from the unmerged 001-cart. It has no spec or test of its own. */
  stacked: (d) =>
    tested(repo(d, NO_SPEC))
      .commit({ 'specs/001-cart/spec.md': SPEC, 'src/cart.js': 'export const total = (xs) => xs.length;\n' })
      .push()
      .branch('002-search')
      .push(),
  /** On 001-tax with a new test; the spec is inside one package. */
  monorepo: (d) =>
    tested(
      repo(d, { ...NO_SPEC, 'apps/web/package.json': '{ "name": "web" }\n', 'apps/web/specs/001-tax/spec.md': SPEC }),
      '001-tax',
    ),
  /** On main in a repository with no manifest, test or spec; a script is edited. */
  dotfiles: (d) =>
    repo(d, {
      ...Object.fromEntries(Object.keys(BASE).map((path) => [path, null])),
      'bin/aliases.sh': 'alias l=ls\n',
    }).put({ 'bin/aliases.sh': 'alias l="ls -l"\n' }),
  /** A new project with files and no commit. */
  fresh: (d) => repo(d, NO_SPEC, { remote: false }).git('update-ref', '-d', 'HEAD'),
  /** A folder that is no repository. */
  'no-git': (d) => new Repo(d),
} satisfies Record<string, (dir: string) => Repo>;

export type WorldName = keyof typeof BUILDERS;

/** One is no repository, and the other has absolute paths that a copy would keep. */
const BUILT_IN_PLACE = ['no-git', 'worktree'];

export const worlds = Object.fromEntries(
  Object.entries(BUILDERS).map(([name, build]) => [
    name,
    BUILT_IN_PLACE.includes(name) ? build : (dir: string) => prepared(name, dir, build),
  ]),
) as Record<WorldName, (dir: string) => Repo>;
