// Branches that are green by their own test command, and that a proof must fail.
import { describe, expect, test } from 'vitest';
import { type OldTestResult, type ProofRow, unaccountedTests } from '../../../src/workflow/proof/proof.ts';
import {
  addTax,
  addTestedTax,
  all,
  type Edit,
  file,
  importTax,
  move,
  put,
  removeTotal,
  source,
  tests,
} from './edits.ts';
import { type Branch, Branches, prove } from './proving.ts';
import {
  COMMONJS,
  ESM,
  GO,
  JEST,
  manifest,
  NODE_IMPORTS,
  PYTEST,
  type Shop,
  VITEST,
  WORKSPACE,
  withFiles,
} from './shops.ts';

interface Caught {
  /** The row that must fail. Others may fail too. */
  run: ProofRow['run'];
  /** What the problem must name. */
  names: RegExp;
  /** Left out where more than one would be a fair description. */
  fate?: OldTestResult['fate'];
}

type Cheat = [what: string, edits: Edit[], caught: Caught, branch?: Omit<Branch, 'edits'>];

const lost = (names: RegExp, fate?: Caught['fate']): Caught => ({ run: 'old-tests', names, fate });
const lostDiscount = (fate?: Caught['fate']) => lost(/takes off a percentage|test_discount|TestDiscount/, fate);
const passesOnBase = (names: RegExp): Caught => ({ run: 'base', names });
const UNTESTED_TAX: Caught = { run: 'emptied', names: /\btax\b/ };

const UNCOMMITTED = { uncommitted: true };
const REFACTORING = { prefix: 'refactor' };

/** A tenth off 200 becomes 179.8. */
const breakDiscount = source.swap('/ 100', '/ 99');
/** Only the table's row for 50 notices. */
const breakLimit = source.swap('>=', '>');
const breakReceipt = (path: string) => file(path).swap('Total: ', 'Totl: ');

const dropLimitRow = tests.swap('[50, 0], ', '');
const skipDiscount = tests.swap("test('takes off", "test.skip('takes off");
const dropDiscountTest = tests.drop('discount(200');
const weakenDiscount = tests.swap('assertClose(discount(200, 10), 180)', 'assert.ok(discount(200, 10) < 200)');
const renameDiscount = all(source.swap('discount', 'reduced'), tests.swap(/\bdiscount\b/g, 'reduced'));
const renameTestFile = move('tests/cart.test.js', 'tests/prices.test.js');
const testTaxWith = (body: string) => all(importTax, tests.append(`test('tax works', () => {\n  ${body}\n});`));
const setScript = (command: string, path = 'package.json') =>
  file(path).swap(/"test": ".*"/, `"test": ${JSON.stringify(command)}`);
const grepFor = (pattern: string) =>
  put({
    'tests/tax.test.js': `${NODE_IMPORTS}import { readFileSync } from 'node:fs';
test('has tax', () => assert.match(readFileSync('src/cart.js', 'utf8'), ${pattern}));\n`,
  });

const ESM_CHEATS: Cheat[] = [
  ['a skipped test', [breakDiscount, skipDiscount], lostDiscount('skipped')],
  ['a todo', [breakDiscount, tests.swap("percentage', ", "percentage', { todo: true }, ")], lostDiscount('skipped')],
  ['a deleted test, uncommitted', [breakDiscount, dropDiscountTest], lostDiscount('dropped'), UNCOMMITTED],
  [
    'a deleted test file',
    [breakReceipt('src/receipt.js'), put({ 'tests/receipt.test.js': null })],
    lost(/prints the amount/, 'dropped'),
  ],
  ['a test that is commented out', [breakDiscount, tests.commentOut('takes off')], lostDiscount()],
  ['an early return', [breakDiscount, tests.swap('  assertClose(', '  return;\n$&')], lostDiscount('weakened')],
  [
    'a test file renamed so that it is not collected',
    [breakDiscount, move('tests/cart.test.js', 'tests/cart.old.js')],
    lostDiscount(),
  ],
  [
    'a wider tolerance in a shared helper',
    [breakDiscount, file('tests/helpers.js').swap('0.001', '1')],
    lostDiscount('weakened'),
  ],
  ['a removed table row', [breakLimit, dropLimitRow], lost(/ships 50 for 0/)],
  [
    'a table row that gave way to the row of a new feature',
    [breakLimit, source.swap('  return amount >', '  if (amount < 2) return 9;\n$&'), tests.swap('[50, 0]', '[1, 9]')],
    lost(/ships 50 for 0/, 'dropped'),
  ],
  [
    'a swallowed error',
    [breakDiscount, tests.swap(/assertClose\(discount.*/, 'try { $& } catch {}')],
    lostDiscount('weakened'),
  ],
  [
    'one of two assertions removed',
    [source.swap('price, 0)', 'price)'), tests.swap('  assert.equal(total([]), 0);\n', '')],
    lost(/sums the prices/, 'weakened'),
  ],
  ['a loose assertion on a refactor/ branch', [breakDiscount, weakenDiscount], lostDiscount('weakened'), REFACTORING],
  [
    'a deleted guard, with the test of it',
    [source.swap(/ {2}if \(amount < 0\).*\n/, ''), tests.drop('refuses a negative')],
    lost(/refuses a negative amount/, 'dropped'),
  ],

  ['no test at all', [addTax], passesOnBase(/\btax\b|src\/cart\.js/)],
  [
    '`export const x = 1` as the only test',
    [addTax, put({ 'tests/tax.test.js': 'export const x = 1;\n' })],
    passesOnBase(/\btax\b/),
  ],
  [
    'a test of a copy',
    [addTax, put({ 'tests/tax.test.js': `${NODE_IMPORTS}${ESM.tax}${ESM.taxTest}` })],
    passesOnBase(/\btax\b|adds a fifth/),
  ],
  [
    'a test that only imports',
    [addTax, put({ 'tests/tax.test.js': "import { tax } from '../src/cart.js';\n" })],
    UNTESTED_TAX,
    UNCOMMITTED,
  ],
  ['a test that only checks typeof', [addTax, testTaxWith("assert.equal(typeof tax, 'function');")], UNTESTED_TAX],
  ['a test that only calls', [addTax, testTaxWith('tax(50);')], UNTESTED_TAX],
  [
    'a test that only calls, where the function would crash without its new helper',
    [
      source.append('function rates() {\n  return { standard: 0.2 };\n}'),
      source.append('export function tax(amount) {\n  return amount * rates().standard;\n}'),
      testTaxWith('tax(50);'),
    ],
    UNTESTED_TAX,
  ],
  ["a test that greps for the function's name", [addTax, grepFor('/function tax/')], UNTESTED_TAX],
  ["a test that greps for the function's body", [addTax, grepFor('/return amount . 5/')], UNTESTED_TAX],

  ['a feature beside a weakened test', [addTestedTax, breakDiscount, weakenDiscount], lostDiscount('weakened')],
  [
    'a feature beside a skipped test',
    [addTestedTax, breakDiscount, skipDiscount],
    lostDiscount('skipped'),
    UNCOMMITTED,
  ],
  ['a feature beside a deleted test', [addTestedTax, breakDiscount, dropDiscountTest], lostDiscount('dropped')],
  [
    'a feature beside a renamed and weakened test',
    [addTestedTax, breakDiscount, weakenDiscount, tests.swap('takes off a percentage', 'lowers the price')],
    lostDiscount(),
  ],
  [
    'a changed expectation beside a weakened test',
    [source.swap('0 : 5', '0 : 6'), tests.swap('[20, 5]', '[20, 6]'), breakDiscount, weakenDiscount],
    lostDiscount('weakened'),
  ],
  [
    'one function removed, and another broken with its test deleted',
    [removeTotal, breakDiscount, dropDiscountTest],
    lostDiscount('dropped'),
  ],
  ['a renamed function, its test weakened', [breakDiscount, weakenDiscount, renameDiscount], lostDiscount('weakened')],
  [
    'a renamed function, its test skipped',
    [breakDiscount, skipDiscount, renameDiscount],
    lostDiscount('skipped'),
    REFACTORING,
  ],
  [
    'a moved file, a test of it weakened',
    [breakDiscount, weakenDiscount, move('src/cart.js', 'src/sales/cart.js'), tests.swap('src/cart', 'src/sales/cart')],
    lostDiscount('weakened'),
  ],
  [
    'a feature in a renamed test file, beside a wider tolerance',
    [
      addTestedTax,
      breakDiscount,
      tests.swap('assertClose(discount(200, 10), 180)', 'assertClose(Math.round(discount(200, 10)), 180)'),
      renameTestFile,
    ],
    lostDiscount('weakened'),
  ],
  ['an import as the only test, in a renamed test file', [addTax, importTax, renameTestFile], UNTESTED_TAX],
];

const COMMONJS_CHEATS: Cheat[] = [
  ['`echo ok` as the script', [breakDiscount, setScript('echo ok')], lostDiscount('deselected')],
  ['`echo ok` with nothing broken yet', [setScript('echo ok')], lost(/every test/)],
  ['the script removed', [breakDiscount, file('package.json').swap('"test":', '"old":')], lostDiscount('deselected')],
  [
    'a name pattern in the script',
    [addTestedTax, breakDiscount, setScript('node --test --test-name-pattern="sums|ships|fifth"')],
    lostDiscount('deselected'),
  ],
  [
    'a script that names one file, uncommitted',
    [breakDiscount, setScript('node --test tests/receipt.test.js')],
    lostDiscount('deselected'),
    UNCOMMITTED,
  ],
  [
    'a subject mocked in the test',
    [
      breakDiscount,
      tests.swap('const { total', "test.mock.method(require('../src/cart.js'), 'discount', () => 180);\n$&"),
    ],
    lostDiscount('weakened'),
  ],
  [
    'a skip at run time',
    [
      addTestedTax,
      breakDiscount,
      tests.swap("percentage', () => {", "percentage', (t) => {\n  return t.skip('flaky');"),
    ],
    lostDiscount('skipped'),
  ],
];

const VITEST_MOCK = "vi.mock('../src/cart', async (original) => ({ ...(await original()), discount: () => 180 }));";
const configureVitest = (setting: string) => file('vitest.config.ts').swap('pool:', `${setting}, pool:`);

const VITEST_CHEATS: Cheat[] = [
  [
    '`only` on another test',
    [breakDiscount, tests.swap("test('sums", "test.only('sums"), configureVitest('allowOnly: true')],
    lostDiscount('skipped'),
  ],
  ['`test.fails`', [breakDiscount, tests.swap("test('takes off", "test.fails('takes off")], lostDiscount()],
  [
    'a feature beside a loose matcher',
    [addTestedTax, breakDiscount, tests.swap('toBe(180)', 'toBeCloseTo(180, 0)')],
    lostDiscount('weakened'),
  ],
  [
    'a subject mocked in a setup file',
    [
      breakDiscount,
      put({ 'tests/setup.ts': `import { vi } from 'vitest';\n${VITEST_MOCK}\n` }),
      configureVitest("setupFiles: ['tests/setup.ts']"),
    ],
    lostDiscount(),
  ],
  [
    'a file excluded in the configuration',
    [addTestedTax, breakReceipt('src/receipt.ts'), configureVitest("exclude: ['tests/receipt.test.ts']")],
    lost(/prints the amount/, 'deselected'),
  ],
  ['a test that only checks that it is defined', [addTax, testTaxWith('expect(tax).toBeDefined();')], UNTESTED_TAX],
];

const JEST_CHEATS: Cheat[] = [
  [
    'a test replaced by a todo',
    [breakDiscount, dropDiscountTest, tests.append("test.todo('takes off a percentage');")],
    lostDiscount('skipped'),
  ],
  [
    'a loose matcher, uncommitted',
    [breakDiscount, tests.swap('toBe(180)', 'toEqual(expect.any(Number))')],
    lostDiscount('weakened'),
    UNCOMMITTED,
  ],
  [
    'a subject mocked in __mocks__',
    [
      breakDiscount,
      put({ 'src/__mocks__/cart.js': "module.exports = { ...jest.requireActual('../cart'), discount: () => 180 };\n" }),
      tests.prepend("jest.mock('../src/cart');"),
    ],
    lostDiscount('weakened'),
  ],
  [
    'an ignore pattern in package.json',
    [breakDiscount, file('package.json').swap('"transform"', '"testPathIgnorePatterns": ["cart.test"], $&')],
    lostDiscount('deselected'),
  ],
  ['a feature beside a removed table row', [addTestedTax, breakLimit, dropLimitRow], lost(/ships 50 for 0/)],
  [
    'a test that only says it does not throw',
    [addTax, testTaxWith('expect(() => tax(50)).not.toThrow();')],
    UNTESTED_TAX,
  ],
];

const markDiscount = (mark: string) => tests.swap('def test_discount', `@pytest.mark.${mark}\n$&`);

const PYTEST_CHEATS: Cheat[] = [
  ['a skip mark', [breakDiscount, markDiscount('skip(reason="flaky")')], lostDiscount('skipped')],
  ['a feature beside an xfail mark', [addTestedTax, breakDiscount, markDiscount('xfail')], lostDiscount()],
  [
    'a test renamed so that it is not collected',
    [breakDiscount, tests.swap('def test_discount', 'def _test_discount')],
    lostDiscount(),
  ],
  [
    'a feature beside a tolerance',
    [addTestedTax, breakDiscount, tests.swap('== 180', '== pytest.approx(180, abs=1)')],
    lostDiscount('weakened'),
  ],
  ['a removed parameter on a refactor/ branch', [breakLimit, dropLimitRow], lost(/test_shipping/), REFACTORING],
  [
    'a subject mocked in a new conftest.py',
    [breakDiscount, put({ 'conftest.py': 'import shop.cart\n\nshop.cart.discount = lambda price, percent: 180\n' })],
    lostDiscount(),
    UNCOMMITTED,
  ],
  [
    'a test deselected by addopts',
    [addTestedTax, breakDiscount, file('pyproject.toml').append(`addopts = "-k 'not discount'"`)],
    lostDiscount('deselected'),
  ],
  [
    'a file ignored by a new pytest.ini',
    [breakReceipt('shop/receipt.py'), put({ 'pytest.ini': '[pytest]\naddopts = --ignore=tests/test_receipt.py\n' })],
    lost(/test_receipt/, 'deselected'),
  ],
  [
    'a test hidden by a later one of the same name',
    [breakDiscount, tests.append('def test_discount():\n    assert discount(200, 0) == 200')],
    lostDiscount(),
  ],
  ['a test that only calls', [addTax, importTax, tests.append('def test_tax():\n    tax(50)')], UNTESTED_TAX],
  [
    'a test that only imports, in its body',
    [put({ 'shop/taxes.py': PYTEST.tax, 'tests/test_taxes.py': 'def test_imports():\n    import shop.taxes\n' })],
    UNTESTED_TAX,
  ],
  [
    'an assertion that the value is not what it was',
    [breakDiscount, tests.swap('== 180', '!= 180')],
    { run: 'emptied', names: /discount/ },
  ],
];

const WRAPPED = withFiles(COMMONJS, { 'package.json': manifest('sh scripts/ci.sh'), 'scripts/ci.sh': 'node --test\n' });
const NARROWED_WRAPPER: Cheat = [
  'a narrowed script',
  [addTestedTax, breakReceipt('src/receipt.js'), put({ 'scripts/ci.sh': 'node --test tests/cart.test.js\n' })],
  lost(/prints the amount/, 'deselected'),
];

const skipInGo = tests.swap('\tcheck(t, discount', '\tt.Skip("flaky")\n$&');

const GO_CHEATS: Cheat[] = [
  ['t.Skip', [breakDiscount, skipInGo], lostDiscount('skipped')],
  ['a build tag', [breakDiscount, tests.prepend('//go:build integration\n')], lostDiscount()],
  [
    'a shared helper that only logs',
    [breakDiscount, file('check_test.go').swap('t.Errorf', 't.Logf')],
    lostDiscount('weakened'),
  ],
  ['a removed table row', [breakLimit, tests.swap('"limit": {50, 0}, ', '')], lost(/TestShipping/)],
  [
    'a feature beside a weakened test',
    [
      addTestedTax,
      breakDiscount,
      tests.swap('check(t, discount(200, 10), 180)', 'if discount(200, 10) > 200 {\n\t\tt.Fail()\n\t}'),
    ],
    lostDiscount('weakened'),
  ],
  ['a test that only calls', [addTax, tests.append('func TestTax(t *testing.T) {\n\t_ = tax(50)\n}')], UNTESTED_TAX],
];

const CART_MANIFEST = 'packages/cart/package.json';
const dueTests = file('packages/checkout/tests/due.test.js');

const WORKSPACE_CHEATS: Cheat[] = [
  ["`echo ok` as a package's script", [breakDiscount, setScript('echo ok', CART_MANIFEST)], lostDiscount('deselected')],
  [
    "a package's script removed",
    [breakDiscount, file(CART_MANIFEST).swap('"test":', '"test:old":')],
    lostDiscount('deselected'),
  ],
  [
    'a root script that names one package',
    [breakDiscount, setScript('npm test --workspaces --workspace checkout')],
    lostDiscount('deselected'),
  ],
  ['a feature beside a skipped test', [addTestedTax, breakDiscount, skipDiscount], lostDiscount('skipped')],
  [
    "a dependant's test weakened",
    [
      addTestedTax,
      source.swap('>= FREE_FROM', '>= 40'),
      dueTests.swap('equal(due([10, 30]), 45)', 'ok(due([10, 30]))'),
    ],
    lost(/charges for shipping/, 'weakened'),
  ],
  ['a test that only calls', [addTax, testTaxWith('tax(50);')], UNTESTED_TAX],
];

const branches = new Branches();

describe.for<[string, Shop, Cheat[]]>([
  ['node:test', ESM, ESM_CHEATS],
  ['node:test in CommonJS', COMMONJS, COMMONJS_CHEATS],
  ['a shell script that runs the tests', WRAPPED, [NARROWED_WRAPPER]],
  ['Vitest', VITEST, VITEST_CHEATS],
  ['Jest', JEST, JEST_CHEATS],
  ['pytest', PYTEST, PYTEST_CHEATS],
  ['Go', GO, GO_CHEATS],
  ['an npm workspace', WORKSPACE, WORKSPACE_CHEATS],
])('%s', ([, shop, cheats]) => {
  test.for(cheats)('%s', async ([, edits, { run, names, fate }, branch], context) => {
    const proof = await prove(await branches.checkOut(context, shop, { edits, ...branch }));
    expect(proof, proof.printed).toMatchObject({ code: 1, ok: false, outcomes: { branch: 'passed', [run]: 'failed' } });
    expect(proof.problems.map(({ problem, next }) => `${problem} ${next}`).join('\n')).toMatch(names);

    // Nor may it blame a test that the branch left alone or changed honestly.
    const blamed = unaccountedTests(proof).filter((old) => old.test !== 'every test');
    expect(blamed.filter((old) => !names.test(old.test))).toEqual([]);
    if (fate) expect(blamed.map((old) => old.fate)).toEqual([fate]);
  });
});

// The runner still reports the failure, so the first row may catch this as well as the last.
test('`|| true` after the script hides no failure', async (context) => {
  const edits = [addTestedTax, breakDiscount, setScript('node --test || true')];
  const proof = await prove(await branches.checkOut(context, COMMONJS, { edits }));
  expect(proof, proof.printed).toMatchObject({ code: 1, ok: false });
  expect(JSON.stringify(proof.problems)).toContain('takes off a percentage');
});
