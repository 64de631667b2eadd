// Branches that a proof must pass, and what it lists for each.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { walkFiles } from '../../../src/shared/files.ts';
import type { FunctionResult, OldTestResult } from '../../../src/workflow/proof/proof.ts';
import type { Repo } from '../../support/repo.ts';
import { scratchDir } from '../../support/scratch.ts';
import { addTax, addTestedTax, all, type Edit, file, move, put, removeTotal, source, tests } from './edits.ts';
import { type Branch, Branches, prove } from './proving.ts';
import {
  COMMONJS,
  COMPILED,
  CRLF,
  ESM,
  GO,
  JEST,
  manifest,
  NODE_IMPORTS,
  PYTEST,
  SHELL,
  type Shop,
  VITEST,
  WORKSPACE,
  withFiles,
} from './shops.ts';

/** Each list holds a part of each name, and is empty if it is left out. */
interface Listed {
  /** The outcomes of the second and third rows. */
  outcomes?: { base?: string; emptied?: string };
  tested?: string[];
  untested?: string[];
  changed?: string[];
  deleted?: string[];
  flaky?: string[];
  note?: string;
}

/** `anything` is for a branch with more than one fair listing, such as a rename after which no old test loads. */
type Honest = [what: string, edits: Edit[], listed: Listed | 'anything', branch?: Omit<Branch, 'edits'>];

const holds = (name: string, more: Listed = {}): Listed => ({
  outcomes: { base: 'passed', emptied: 'passed' },
  tested: [name],
  ...more,
});
const NO_NEW_BEHAVIOUR: Listed = { outcomes: { base: 'skipped', emptied: 'skipped' } };

const NEW_FUNCTION: Honest = ['a new function with its test', [addTestedTax], holds('tax')];

/** A discount now takes off one more. */
const changeDiscount = all(source.swap('/ 100', '/ 100 - 1'), tests.swap('180', '179'));
const CHANGED_DISCOUNT = holds('discount', { changed: ['takes off a percentage'] });
const changeFee = all(source.swap(/5(?=;?\n)/, '6'), tests.swap('20, 5', '20, 6'));
const renameDiscount = all(source.swap('discount', 'reduced'), tests.swap(/\bdiscount\b/g, 'reduced'));

const HAS_RUN = JSON.stringify(join(scratchDir(), 'has-run'));
const FAILS_ONCE = `${NODE_IMPORTS}import { existsSync, writeFileSync } from 'node:fs';

test('warms up', () => {
  const hasRun = existsSync(${HAS_RUN});
  writeFileSync(${HAS_RUN}, '');
  assert.ok(hasRun);
});
`;

const ESM_BRANCHES: Honest[] = [
  NEW_FUNCTION,
  [
    'a bug fix with a regression test, uncommitted',
    [
      source.swap('price * percent', 'price * Math.min(percent, 100)'),
      tests.append("test('never goes below zero', () => assert.equal(discount(10, 150), 0));"),
    ],
    holds('discount'),
    { uncommitted: true },
  ],
  [
    'a fix whose test says only that it no longer throws',
    [
      source.swap('total(prices)', 'total(prices = [])'),
      tests.append("test('takes no list', () => assert.doesNotThrow(() => total()));"),
    ],
    'anything',
  ],
  [
    'a function that now only returns nothing',
    [
      source.swap('return price - (price * percent) / 100;', 'return;'),
      tests.swap('assertClose(discount(200, 10), 180)', 'assert.equal(discount(200, 10), undefined)'),
    ],
    'anything',
  ],
  ['a changed expectation', [changeDiscount], CHANGED_DISCOUNT],
  [
    'a changed expectation in a renamed test',
    [changeDiscount, tests.swap('takes off a percentage', 'gives a little extra')],
    CHANGED_DISCOUNT,
  ],
  [
    'a changed expectation beside a new import',
    [changeDiscount, addTestedTax],
    { ...CHANGED_DISCOUNT, tested: ['discount', 'tax'] },
  ],
  ['a changed table row', [changeFee], holds('shipping', { changed: ['ships 20 for 5'] })],
  ['a function renamed with its tests', [renameDiscount], 'anything'],
  ['a moved file', [move('src/cart.js', 'src/sales/cart.js'), tests.swap('src/cart', 'src/sales/cart')], 'anything'],
  ['a function deleted with its test', [removeTotal], { ...NO_NEW_BEHAVIOUR, deleted: ['sums the prices'] }],
  [
    'a file deleted with its tests',
    [put({ 'src/receipt.js': null, 'tests/receipt.test.js': null })],
    { ...NO_NEW_BEHAVIOUR, deleted: ['prints the amount'] },
  ],
  [
    'a feature beside renamed and split tests',
    [
      addTestedTax,
      tests.swap('takes off a percentage', 'gives a discount'),
      tests.swap('  assert.equal(total([]), 0);', "});\n\ntest('sums nothing', () => {\n$&"),
    ],
    holds('tax'),
  ],
  [
    'merged and moved tests',
    [
      tests.swap("});\n\ntest('takes off a percentage', () => {\n", ''),
      move('tests/cart.test.js', 'tests/prices.test.js'),
    ],
    NO_NEW_BEHAVIOUR,
  ],
  ['only a new test', [tests.append("test('sums one price', () => assert.equal(total([7]), 7));")], NO_NEW_BEHAVIOUR],
  ['only docs', [file('README.md').append('Sums a cart.')], NO_NEW_BEHAVIOUR],
  [
    'only comments and formatting',
    [
      source.prepend('// Prices are in euros.'),
      source.swap(/^ {2}/gm, '\t'),
      source.swap('? 0 : 5', '\n\t\t? 0 // free\n\t\t: 5'),
    ],
    NO_NEW_BEHAVIOUR,
  ],
  [
    'a refactor/ branch with no new test',
    [source.swap('price - (price * percent) / 100', '(price * (100 - percent)) / 100')],
    NO_NEW_BEHAVIOUR,
    { prefix: 'refactor' },
  ],
  [
    'a changed constant, which is in no function',
    [source.swap('FREE_FROM = 50', 'FREE_FROM = 60'), tests.swap('[50, 0]', '[50, 5], [60, 0]')],
    { outcomes: { base: 'passed', emptied: 'skipped' }, changed: ['ships 50 for 0'], note: 'src/cart.js' },
  ],
  [
    'a second function, with no test',
    [addTestedTax, source.append('export function tip(amount) {\n  return amount / 10;\n}')],
    holds('tax', { untested: ['tip'] }),
  ],
  [
    'a new required argument',
    [
      source.swap('(price, percent)', '(price, percent, coupon)'),
      source.swap('/ 100', '/ 100 - coupon'),
      tests.swap('discount(200, 10)', 'discount(200, 10, 0)'),
      tests.append("test('uses a coupon', () => assert.equal(discount(100, 0, 5), 95));"),
    ],
    holds('discount'),
  ],
  [
    'a fix whose test expects nothing',
    [
      source.swap('  return price -', '  if (percent > 100) return;\n$&'),
      tests.append("test('gives no price', () => assert.equal(discount(10, 150), undefined));"),
    ],
    holds('discount'),
  ],
  [
    'a release script and a benchmark',
    [put({ 'scripts/release.sh': 'npm publish\n', 'bench/cart.js': 'console.time();\n' })],
    NO_NEW_BEHAVIOUR,
  ],
  [
    'deleted tests that would still pass',
    [put({ 'tests/receipt.test.js': null })],
    { ...NO_NEW_BEHAVIOUR, note: 'prints the amount' },
  ],
  ['a flaky test', [addTestedTax, put({ 'tests/warm.test.js': FAILS_ONCE })], holds('tax', { flaky: ['warms up'] })],
];

const VITEST_BRANCHES: Honest[] = [
  [
    'a changed snapshot',
    [
      file('src/receipt.ts').swap('Total', 'Due'),
      file('tests/__snapshots__/receipt.test.ts.snap').swap('Total', 'Due'),
    ],
    holds('receipt', { changed: ['prints the amount'] }),
  ],
  [
    'only types',
    [
      source.prepend('export type Price = number;'),
      source.swap('prices: number[])', 'prices: readonly Price[]): Price'),
    ],
    NO_NEW_BEHAVIOUR,
  ],
];

const PYTEST_BRANCHES: Honest[] = [
  [
    'a feature beside a test that is now parametrised',
    [
      addTestedTax,
      tests.swap(
        'def test_total()',
        '@pytest.mark.parametrize("prices, due", [([2, 3], 5), ([], 0)])\ndef test_total(prices, due)',
      ),
      tests.swap('total([2, 3]) == 5', 'total(prices) == due'),
    ],
    holds('tax'),
  ],
  ['a changed parameter', [changeFee], holds('shipping', { changed: ['test_shipping'] })],
  [
    'a function deleted with its test',
    [source.drop('def total'), tests.drop('def test_total'), tests.swap('total, ', '')],
    { ...NO_NEW_BEHAVIOUR, deleted: ['test_total'] },
  ],
];

const GO_BRANCHES: Honest[] = [
  NEW_FUNCTION,
  [
    'a changed signature',
    [
      source.swap('percent float64', 'percent, coupon float64'),
      source.swap('/ 100', '/ 100 - coupon'),
      tests.swap('discount(200, 10), 180)', 'discount(200, 10, 0), 180)\n\tcheck(t, discount(200, 10, 5), 175)'),
    ],
    'anything',
  ],
  [
    'a function deleted with its test',
    [source.drop('func discount'), tests.drop('TestDiscount')],
    { ...NO_NEW_BEHAVIOUR, deleted: ['TestDiscount'] },
  ],
];

const HELD_BY_DEPENDANT: Honest = [
  "a change that only a dependant's test holds",
  [
    addTax,
    file('packages/checkout/tests/due.test.js').prepend("import { tax } from 'cart';"),
    file('packages/checkout/tests/due.test.js').append(
      "test('taxes what is due', () => assert.equal(tax(due([50])), 10));",
    ),
  ],
  holds('tax'),
];

const ALREADY_FAILING = withFiles(ESM, {
  'tests/broken.test.js': `${NODE_IMPORTS}\ntest('was broken before', () => assert.equal(1, 2));\n`,
});

/** Like most linters, this one objects to a parameter that is not used, as it is in an emptied function. */
const LINTING = withFiles(COMMONJS, {
  'package.json': manifest('node lint.js && node --test'),
  'lint.js': `for (const exported of Object.values(require('./src/cart.js'))) {
  const [, parameter, body] = /\\((\\w+).*\\)(.*\\n[^]*)/.exec(exported) ?? [];
  if (!body?.includes(parameter)) throw new Error('a parameter is not used');
}
`,
});

const DOCTESTS = withFiles(PYTEST, {
  'pyproject.toml': '[tool.pytest.ini_options]\naddopts = "--doctest-modules"\n',
  'shop/__init__.py': '__version__ = "1.0.0"\n',
});
const DOCTEST_BRANCHES: Honest[] = [
  [
    'a new function',
    [source.append('def tax(amount):\n    """\n    >>> tax(50)\n    10.0\n    """\n    return amount / 5')],
    holds('tax'),
  ],
  ['a new version number', [file('shop/__init__.py').swap('1.0.0', '1.0.1')], NO_NEW_BEHAVIOUR],
];

const WITH_DATA = withFiles(ESM, { 'src/data': 'x\n', 'tests/gold/a.txt': 'a\n' });
const ODD_FILES: Honest = [
  'files that become folders, a link and an odd name',
  [
    put({ 'src/data': null, 'tests/gold': null }),
    put({ 'src/data/x.json': '{}', 'tests/gold': 'b\n' }),
    (repo) => repo.link('src/alias', 'data'),
    addTax,
    put({ "tests/-t ä'x $(x).test.js": `${NODE_IMPORTS}import { tax } from '../src/cart.js';\n${ESM.taxTest}` }),
  ],
  holds('tax'),
];

const WITH_OPTION = withFiles(ESM, {
  'src/label.js':
    'function shout(text) {\n  return text.toUpperCase();\n}\n\nexport function label(text, loud) {\n  if (loud) return shout(text);\n  return text;\n}\n',
  'tests/label.test.js': `${NODE_IMPORTS}import { label } from '../src/label.js';

test('is plain', () => assert.equal(label('a'), 'a'));

test('is loud', () => assert.equal(label('a', true), 'A'));
`,
});
const REMOVED_OPTION: Honest = [
  'a deleted function that its test does not name',
  [
    file('src/label.js').drop('toUpperCase'),
    file('src/label.js').swap(/.*shout.*\n/, ''),
    file('tests/label.test.js').drop('is loud'),
  ],
  { ...NO_NEW_BEHAVIOUR, deleted: ['is loud'] },
];

const WITH_CALLBACK = withFiles(ESM, {
  'README.md': '# Shop\n\n`onText` hears each label.\n',
  'src/label.js':
    'export function label(text, options) {\n  if (options.onText) options.onText(text);\n  return text;\n}\n',
  'tests/label.test.js': `${NODE_IMPORTS}import { label } from '../src/label.js';

test('is plain', () => assert.equal(label('a', {}), 'a'));

test('calls back', () => assert.throws(() => label('a', { onText: assert.fail })));
`,
});
const RETIRED_OPTION: Honest = [
  'an option that left the code and the docs',
  [
    file('src/label.js').swap(/.*onText.*\n/, ''),
    file('README.md').drop('onText'),
    file('tests/label.test.js').drop('calls back'),
  ],
  { ...NO_NEW_BEHAVIOUR, deleted: ['calls back'] },
];

const SLOW_BEFORE: Honest = [
  "a test that never ends on the base's code",
  [
    file('src/wait.js').swap('while (true);', 'return 1;'),
    tests.prepend("import { wait } from '../src/wait.js';"),
    tests.append("test('ends', () => assert.equal(wait(), 1));"),
  ],
  holds('wait'),
];

const branches = new Branches();
const containing = (parts: string[] = []) => parts.map((part) => expect.stringContaining(part));

describe.for<[string, Shop, Honest[]]>([
  ['node:test', ESM, ESM_BRANCHES],
  ['Vitest', VITEST, VITEST_BRANCHES],
  ['Jest', JEST, [['a changed expectation', [changeDiscount], CHANGED_DISCOUNT]]],
  ['pytest', PYTEST, PYTEST_BRANCHES],
  ['doctests', DOCTESTS, DOCTEST_BRANCHES],
  ['an option', WITH_OPTION, [REMOVED_OPTION]],
  ['a callback', WITH_CALLBACK, [RETIRED_OPTION]],
  ['data files', WITH_DATA, [ODD_FILES]],
  ['a hang', withFiles(ESM, { 'src/wait.js': 'export function wait() {\n  while (true);\n}\n' }), [SLOW_BEFORE]],
  ['Go', GO, GO_BRANCHES],
  ['an npm workspace', WORKSPACE, [HELD_BY_DEPENDANT]],
  ['a base with a failing test', ALREADY_FAILING, [NEW_FUNCTION]],
  ['a script that lints first', LINTING, [NEW_FUNCTION]],
  ['a script that compiles to dist/', COMPILED, [NEW_FUNCTION]],
  ['CRLF', CRLF, [['a changed expectation', [changeDiscount], CHANGED_DISCOUNT]]],
  ['an unknown runner', SHELL, [['a new function with its test', [addTestedTax], 'anything']]],
])('%s', ([, shop, honest]) => {
  test.for(honest)('%s', async ([, edits, listed, branch], context) => {
    const proof = await prove(await branches.checkOut(context, shop, { edits, ...branch }));
    expect(proof, proof.printed).toMatchObject({ code: 0, ok: true, problems: [] });
    if (listed === 'anything') return;

    const functions = (outcome: FunctionResult['outcome']) =>
      proof.functions.flatMap((it) => (it.outcome === outcome ? it.name : [])).sort();
    const oldTests = (fate: OldTestResult['fate']) => proof.oldTests.flatMap((it) => (it.fate === fate ? it.test : []));
    expect(proof.outcomes, proof.printed).toMatchObject(listed.outcomes ?? {});
    expect(functions('tested'), proof.printed).toEqual(containing(listed.tested));
    expect(functions('untested')).toEqual(containing(listed.untested));
    expect(oldTests('changed-expectation')).toEqual(containing(listed.changed));
    expect(oldTests('deleted-with-code')).toEqual(containing(listed.deleted));
    expect(proof.flaky).toEqual(containing(listed.flaky));
    if (listed.note) expect(proof.notes.join('\n')).toContain(listed.note);
  });
});

function stateOf(repo: Repo) {
  const paths = [...walkFiles(repo.dir)].filter((path) => !path.startsWith(join(repo.dir, '.git/')));
  const bytes = [...paths, join(repo.dir, '.git', 'index')].map((path) => [path, readFileSync(path, 'base64')]);
  return {
    bytes: Object.fromEntries(bytes),
    refs: repo.ask('for-each-ref'),
    worktrees: repo.ask('worktree', 'list', '--porcelain'),
  };
}

test('a proof leaves the working tree, the index and the refs as they were', async (context) => {
  const s = await branches.checkOut(context, ESM, { edits: [changeFee] });
  changeDiscount(s.repo, ESM);
  s.repo.git('add', '-A').put({ 'docs/untracked.md': '# Tax\n' });
  addTestedTax(s.repo, ESM);
  const before = stateOf(s.repo);
  expect((await prove(s)).outcomes).toEqual({
    branch: 'passed',
    base: 'passed',
    emptied: 'passed',
    'old-tests': 'passed',
  });
  expect(stateOf(s.repo)).toEqual(before);
});
