import { expect, test } from 'vitest';
import { compareTests } from '../../../src/project/repo/tests/compare-tests.ts';

const OLD = {
  'a.test.ts': `import { f } from '../f';
const rows = [
  [1, 2],
];
const unused = [
  1,
];
const make = (n) => f(n);
describe('f', () => {
  test.each(rows)('maps %i', (a, b) => expect(make(a)).toBe(b));
  for (const n of [7]) it(\`takes \${n}\`, () => f(n));
  it('adds', () => {
    const x = f(2, 3);
    expect(x).toBe(5);
    expect(x).not.toBe(0);
  });
  it.skip('later', () => f(9));
  // more
});
`,
  'test_a.py': `CASES = [
    (1, 2),
]

@pytest.fixture
def cart():
    return Cart(1)

@pytest.mark.parametrize("a,b", CASES)
@pytest.mark.parametrize("c", [3])
def test_f(a, b, c, cart):
    """Maps."""
    assert f(a, c) == dedent(
        """text"""
    )
`,
  'a_test.go':
    'package a\n\nvar rows = []row{\n\t{1, 2},\n}\n\nfunc TestF(t *testing.T) {\n\tcheck(t, rows)\n}\n\nfunc ExampleF() {\n\tF()\n\t// Output: 1\n}\n',
  'ATest.java':
    'class ATest {\n  static Stream<Arguments> rows() {\n    return Stream.of(\n      Arguments.of(1));\n  }\n  @ParameterizedTest\n  @MethodSource("rows")\n  void f(int n) { assertTrue(g(n)); }\n}\n',
};

/** A file and what is added to it, or a text in it and what replaces that. */
type Edit = [name: string, text: string, replacement?: string];

function compare([name, text, replacement]: Edit) {
  const before = OLD[name] ?? '';
  const after = replacement === undefined ? before + text : before.replace(text, replacement);
  expect(after).not.toBe(before);
  return compareTests([{ path: `tests/${name}`, before, after }]);
}

test.each<Edit>([
  ['a.test.ts', "it('b', () => f(1));"],
  ['a.test.ts', "it.skipIf(isWindows)('b', () => f(1));"],
  ['a.test.ts', "it('b', { skip: isWindows }, () => f(1));"],
  ['a.test.ts', 'toBe(5)', "toBe('5')"],
  ['a.test.ts', 'toBe(5);', 'toBe(5);\n    expect(x).toBeDefined();'],
  ['a.test.ts', 'it.skip', 'it'],
  ['a.test.ts', "it.each(pages)('b', (page, skip, take) => f(skip));"],
  ['b.test.js', 'exports.adds = () => assert.ok(f());'],
  ['test_b.py', 'def test_a(page, skip, take):\n    assert f(skip)'],
  ['a.test.ts', '[1, 2],', '[1, 2],\n  [2, 4],'],
  ['a.test.ts', '[7]', '[7, 8]'],
  ['a.test.ts', '// more', "check('a', 'b');"],
  ['b.test.js', "new RuleTester().run('rule', rule, {\n  valid: ['a'],\n});"],
  ['b.test.ts', 'expectTypeOf<A>().toEqualTypeOf<B>();'],
  ['b.test.ts', 'type Sums = Expect<Equal<A, B>>;'],
  ['b.js', "if (f(1) !== 2) throw new Error('wrong');"],
  ['b.js', 'async function main() {\n  assert.equal(await f(1), 2);\n}\nmain();'],
  ['b.py', 'assert f(1) == 2'],
  ['test_a.py', '(1, 2),', '(1, 2),\n    (2, 4),'],
  ['test_a.py', 'CASES += [(2, 4)]'],
  ['test_a.py', '[3]', '[3, 4]'],
  ['test_a.py', 'Cart(1)', 'Cart(2)'],
  ['test_a.py', '"""text"""', '"""other"""'],
  ['test_a.py', '@pytest.mark.skipif(WIN, reason="x")\ndef test_g():\n    assert g()'],
  ['test_b.py', 'class TestFast(Shared):\n    mode = 1'],
  ['a_test.go', '{1, 2},', '{1, 2},\n\t{2, 4},'],
  ['a_test.go', 'Output: 1', 'Output: 2'],
  ['ATest.java', 'Arguments.of(1)', 'Arguments.of(1),\n      Arguments.of(2)'],
  ['a_spec.rb', 'describe A do\n  it_behaves_like "a list"\nend'],
  ['testdata/in.go', 'package x'],
  ['golden/out.md', '# Title'],
  ['rows.json', '[1]'],
  ['usage.rst', '>>> f(1)\n2'],
  ['a_spec.lua', 'local x = 1'],
])('a new test in %s: %j %j', (...edit) => {
  expect(compare(edit).path).toBe(`tests/${edit[0]}`);
});

test.each<Edit>([
  ['a.test.ts', 'export const x = 1;'],
  ['a.test.ts', "import { g } from '../g';\nconst { h } = require('h');\nvi.mock('../g');\nconsole.log(1);"],
  ['a.test.ts', 'function check(a) {\n  expect(a).toBe(1);\n}\nconst more = [\n  [1, 2],\n];\ninterface A { a: 1 }'],
  ['a.test.ts', "describe('b', () => {\n  beforeEach(() => f(1));\n});"],
  ['a.test.ts', "it('b', async () => {\n  // expect(f()).toBe(1);\n});\n// it('c', () => f(1));"],
  ['a.test.ts', "it.todo('b');\nxit('c', () => f(1));\nit.skipIf(true)('d', () => f(1));"],
  ['a.test.ts', "describe.skip('b', () => {\n  it('c', () => f(1));\n  check('a', 'b');\n});"],
  ['a.test.ts', "test('b', async (t) => {\n  await t.test('c', { todo: true }, () => f(1));\n});"],
  ['a.test.ts', "it('adds', () => {", "it.only('adds', () => {"],
  ['a.test.ts', "it('adds', () => {", "it.skipIf(CI)('adds', () => {"],
  ['a.test.ts', "it('adds', () => {", 'test("sums", function () {'],
  ['a.test.ts', "describe('f'", "describe('g'"],
  ['a.test.ts', 'f(2, 3);', 'f(\n      2,\n      3,\n    )'],
  ['a.test.ts', '    expect(x).toBe(5);\n', ''],
  ['a.test.ts', 'f(9)', 'f(10)'],
  ['a.test.ts', '  1,\n', '  1,\n  2,\n'],
  ['a.test.ts', '=> f(n);\ndescribe', '=> f(+n);\ndescribe'],
  ['b.test.js', "it.only('a', () => {});\nit('b', () => f(1));"],
  ['b.test.js', "it('a', () => { return; f(1); });\nit('b', () => console.log('soon'));"],
  ['helpers.js', 'export function expectSum(a) {\n  assert.equal(a, 1);\n}'],
  ['setup.js', "dotenv.load('.env');"],
  ['test_a.py', 'import os\nX = 1\ndef helper():\n    assert X\nif __name__ == "__main__":\n    unittest.main()'],
  ['test_a.py', 'def test_g():\n    """Soon."""\n    pass\nclass TestH:\n    def test_h(self): ...'],
  ['test_a.py', 'def test_g():\n    pytest.skip("later")\n    assert g()'],
  ['test_a.py', 'def test_f(a, b, c, cart):\n    """Maps."""', 'def test_maps(a, b, c, cart) -> None:'],
  ['a_test.go', 'func TestG(t *testing.T) {}\nfunc helper(t *testing.T) {\n\tt.Fatal(1)\n}\nconst x = 1'],
  ['BTest.java', 'class BTest {\n  int x = 1;\n  @Test void a() {}\n  @Disabled @Test void b() { f(); }\n}'],
  ['b.rs', 'use a::*;\nconst X: u8 = 1;\n#[test]\n#[ignore]\nfn a() { f(); }'],
  ['tsconfig.json', '{}'],
  ['a_spec.lua', '-- soon'],
])('no new test in %s: %j %j', (...edit) => {
  expect(compare(edit).path).toBeUndefined();
});

test('a case that moves to another file is not new', () => {
  const [stays, moves] = ["it('a', () => f(1));\n", "it('b', () => f(2));\n"];
  const files = [
    { path: 'a.test.js', before: stays + moves, after: stays },
    { path: 'b.test.js', before: '', after: `describe('f', () => {\n  ${moves}});` },
  ];
  expect(compareTests(files).path).toBeUndefined();
  expect(compareTests(files.slice(1)).path).toBe('b.test.js');
});

test('unchanged cases still use their tables, and can still be un-skipped', () => {
  const cases = ['f(1)', 'f(2)', 'f(limit)'].map((call) => `  it('${call}', () => {\n    ${call};\n  });\n`);
  const file = (limit: number, suite: string) =>
    `const limit = ${limit};\n${suite}('f', () => {\n${cases.join('')}});\n`;
  const counts = (before: string, after: string) => 'path' in compareTests([{ path: 'a.test.js', before, after }]);
  expect(counts(file(1, 'describe'), file(2, 'describe'))).toBe(true);
  expect(counts(file(1, 'describe.skip'), file(1, 'describe'))).toBe(true);
  expect(counts(file(1, 'describe'), file(1, 'describe.skip'))).toBe(false);
});
