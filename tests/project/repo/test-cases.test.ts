// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are source code
import { expect, test } from 'vitest';
import { caseReportedAs, findTestCases } from '../../../src/project/repo/tests/test-cases.ts';

const label = ({ suites, title, firstLine, lastLine, skipped }) =>
  `${[...suites, title].join(' > ')} ${firstLine}-${lastLine}${skipped ? ' skipped' : ''}`;

test.each([
  [
    'js',
    "describe('s', () => { it.skip('a', () => {}); it(\"b\", () => f(')')); });",
    ['s > a 1-1 skipped', 's > b 1-1'],
  ],
  [
    'ts',
    "test.concurrent.each<Row>([\n  { skip: true },\n])(\n  'a %s',\n  async ({ skip }) => {\nf();\n},\n);",
    ['a %s 1-8'],
  ],
  ['js', "for (const n of all) test(`a ${n}`, () => f(n));\nit('it\\'s ' + n, fn);", ['a ${n} 1-1', "it's ${n} 2-2"]],
  [
    'js',
    "it.each`\n a\n ${1}\n`('is $a', () => f());\n// it('no', () => {});\n/x/.test('no'); re.test('no');",
    ['is $a 1-4'],
  ],
  [
    'js',
    "test('a', async (t) => {\n  await t.test('b', { skip: 'later' }, () => f(/[(']/));\n});",
    ['a 1-3', 'a > b 2-2 skipped'],
  ],
  ['js', "it.only('a', () => f());\nit('b', () => f());", ['a 1-1', 'b 2-2 skipped']],
  [
    'ts',
    "Deno.test({ name: 'a', ignore: true, fn() { f(); } });\nDeno.test(function b() { f(); });",
    ['a 1-1 skipped', 'b 2-2'],
  ],
  [
    'js',
    "const math = suite('m');\nmath('a', () => f());\nQUnit.test('b', function (assert) { f(); });",
    ['a 2-2', 'b 3-3'],
  ],
  ['ts', "test.describe('s', () => {\n  test.beforeEach(() => f());\n  test('a', () => f());\n});", ['s > a 3-3']],
  [
    'py',
    'class TestA:\n    @mark.parametrize("a", [\n1])\n    async def test_a(self, a: int):\n        f("""\nx""")\n\n@pytest.fixture\ndef test_db(): pass\ndef test_b(): f(); g()',
    ['TestA > test_a 2-6', 'test_b 10-10'],
  ],
  [
    'go',
    'func TestMain(m *M) {}\nfunc TestA(t *T) {\n\tt.Run("b c", func(t *T) {\n\t\tt.Skip()\n\t})\n}\nfunc (s *S) TestD() { f() }\nfunc Testify() {}',
    ['TestA 2-6', 'TestA > b c 3-5 skipped', 'TestD 7-7'],
  ],
  [
    'rs',
    'mod tests {\n  #[ignore]\n  #[tokio::test]\n  async fn a() { f::<\'a>(r#""}"#); }\n  #[rstest]\n  #[case(1)]\n  fn b(#[case] n: u8) {}\n}',
    ['tests > a 2-4 skipped', 'tests > b 5-7'],
  ],
  [
    'java',
    'class T {\n  @ParameterizedTest\n  @ValueSource(ints = {1})\n  void a(int n) throws E {\n  }\n  @Test (timeout = 1) @Disabled void b() {}\n  void c() {}\n}',
    ['T > a 2-5', 'T > b 6-6 skipped'],
  ],
  ['kt', 'class T {\n  @Test\n  fun `a b`() = runTest {\n    f()\n  }\n}', ['T > a b 2-5']],
  ['groovy', 'class S {\n  def "a b"() {\n    expect: f()\n  }\n}', ['S > a b 2-4']],
  [
    'cs',
    'class T\n{\n  [TestCase(1)]\n  [TestCase(2)]\n  public void A(int n)\n  {\n  }\n  [Fact(Skip = "x")]\n  public void B() => F();\n}',
    ['T > A 3-7', 'T > B 8-9 skipped'],
  ],
  [
    'rb',
    'RSpec.describe Cart do\n  it "a" do\n    f\n  end\n  it "b"\n  it { is_expected.to be }\nend\ndef test_c\n  skip\nend',
    ['Cart > a 2-4', 'Cart > b 5-5 skipped', 'Cart >  6-6', 'test_c 8-10 skipped'],
  ],
  [
    'php',
    "class T {\n  /** @test */\n  public function a() {}\n  public function testB(): void {}\n  public function c() {}\n}\nit('d', function () {})->skip();",
    ['T > a 3-3', 'T > testB 4-4', 'd 7-7 skipped'],
  ],
  ['exs', 'describe "s" do\n  @tag :skip\n  test "a", %{c: c} do\n    f()\n  end\nend', ['s > a 2-5 skipped']],
  [
    'swift',
    'class T: XCTestCase {\n  func testA() throws {}\n  @Test("x") func b() {}\n}',
    ['T > testA 2-2', 'T > b 3-3'],
  ],
  [
    'dart',
    "void main() {\n  group('s', () {\n    test('a', () async {}, skip: true);\n  });\n}",
    ['s > a 3-3 skipped'],
  ],
  ['cpp', 'TEST_F(S, DISABLED_A) {\n}\nTEST_CASE("b", "[x]") {\n}', ['S > DISABLED_A 1-2 skipped', 'b 3-4']],
  ['bats', '@test "a" {\n  skip\n}\n@test "b" {\n  run f\n}', ['a 1-3 skipped', 'b 4-6']],
  ['ps1', "Describe 's' {\n  It 'a' -Skip {\n  }\n}", ['s > a 2-3 skipped']],
  [
    'feature',
    'Feature: s\n@wip\nScenario: a\nGiven x\n\nScenario Outline: b\n  Given <y>\n  Examples:\n  | y |',
    ['s > a 2-4 skipped', 's > b 6-9'],
  ],
  ['zig', 'test "a" {\n    try f();\n}', ['a 1-3']],
  ['md', "test('a', () => f());", []],
])('finds the cases in .%s: %s', (extension, text, expected) => {
  expect(findTestCases(`a.${extension}`, text).map(label)).toEqual(expected);
  expect(findTestCases(`a.${extension}`, `\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(
    findTestCases(`a.${extension}`, text),
  );
});

test.each([
  [true, 'test("other", function () {\n  // Why.\n  expect(f(g("a b"), (x) => 1,)).toBe(5)\n})'],
  [false, "it('a', () => { expect(f(g('ab'), x => 1)).toBe(5); });"],
  [false, "it('a', () => { expect(f(g('a b', x => 1))).toBe(5); });"],
  [false, "it('a', () => { expect(f(g('a b'), x => 1)).toBe('5'); });"],
])('the fingerprint is the same: %s, for %s', (isSame, text) => {
  const [old, now] = ["it('a', () => { expect(f(g('a b'), x => 1)).toBe(5); });", text].map(
    (it) => findTestCases('a.js', it)[0],
  );
  expect(now?.fingerprint === old?.fingerprint).toBe(isSame);
});

const FILES = {
  js: "it('adds', f);\ndescribe('cart', () => {\n  it('adds', f);\n  it.each(x)('adds %i to $a.b', f);\n  it('adds 1 to 1', f);\n  it(`a > ${b} (c)`, f);\n});",
  py: 'def test_a(): f()\nclass TestB:\n  def test_a(self): f()\n  def test_ab(self): f()',
  go: 'func TestA(t *T) {\n  t.Run("b c", func(t *T) {})\n}\nfunc (s *S) TestD() {}',
  rs: 'mod tests {\n  #[test]\n  fn a() {}\n}',
};

test.each([
  ['js', 'adds', 1],
  ['js', '[web] > cart > adds', 3],
  ['js', 'cart > adds 2 to 3', 4],
  ['js', 'cart > adds 1 to 1', 5],
  ['js', 'cart > a > 7 (c)', 6],
  ['js', 'cart > re-adds', undefined],
  ['py', 'test_a[1-x]', 1],
  ['py', 'TestB > test_a[test_ab]', 3],
  ['py', 'TestChild > test_ab', 4],
  ['py', 'test_abc', undefined],
  ['go', 'TestA/b_c#01', 2],
  ['go', 'TestA/row_1', 1],
  ['go', 'TestSuite/TestD', 4],
  ['rs', 'cart::tests::a', 2],
])('in .%s, the result "%s" is of the case on line %s', (extension, name, line) => {
  expect(caseReportedAs(findTestCases(`a.${extension}`, FILES[extension]), name)?.firstLine).toBe(line);
});
