import { beforeAll, describe, expect, test } from 'vitest';
import { changedLinkedTests } from '../../../src/workflow/specs/linked-tests.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { repo, TEST } from '../../support/worlds.ts';

const linkedTests = (s: Scene) => asPerson(s, (project) => changedLinkedTests(project.requireCheckout(), ['AC-001']));
const coverageBy = (tests) => (tests.length ? (tests.every(({ skipped }) => skipped) ? 'skipped' : 'covered') : 'none');
const coverageOf = async (s: Scene) => coverageBy(await linkedTests(s));

const CASES = {
  covered: [
    ['js', "test('AC-001 sums', () => find({ skip: 2 }).skip(1));\ntest.skip('other', () => {});"],
    ['js', "const url = 'http://x'; const q = /['`]/;\nit(\n  'AC-001',\n  { skip: false },\n  () => {},\n);"],
    ['js', "describe('AC-001', () => {\n  it.skip('a', () => {});\n  it('b', () => {});\n});"],
    ['js', "it('a', (t) => {\n  t.skip();\n});\nit('AC-001', () => {});"],
    ['py', '@pytest.mark.skip\ndef test_a():\n    pass\n\ndef test_ac_001_sums():\n    assert True'],
    ['go', 'func TestAC001Sums(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}'],
    ['java', 'class T {\n  @Disabled\n  void a() {}\n  @Test\n  void testAc001() {}\n}'],
    ['rb', 'it "AC-001 sums" do\n  expect(1).to eq 1\nend'],
  ],
  none: [
    ['js', "// AC-001\n/* see\nAC-001 */\ntest('sums', () => {}); // it's AC-001"],
    ['js', "test('AC-0012, AC-001.2, mac_001 and HMAC-001', () => {});"],
    ['py', 'def test_sums():  # AC-001\n    """AC-001"""'],
    ['md', 'AC-001'],
    ['json', '{ "id": "AC-001" }'],
  ],
  skipped: [
    ['js', "test.skip('AC-001', () => {});"],
    ['js', "it.todo('AC-001');"],
    ['js', "it('AC-001');"],
    ['js', "xit('AC-001', () => {});"],
    ['js', "test(\n  'AC-001',\n  { todo: true },\n  () => {},\n);"],
    ['js', "test('AC-001', (t) => {\n  t.skip('later');\n});"],
    ['js', "test('AC-001', (t) => t.todo());"],
    ['js', "describe.skip('cart', () => {\n  const text = `\nflush left\n`;\n  it('AC-001', () => {});\n});"],
    ['js', "describe('AC-001', () => {\n  it.skip('a', () => {});\n});"],
    ['js', "it.skip.each([\n  1,\n])('AC-001', () => {});"],
    ['js', "it.only('other', () => {});\nit('AC-001', () => {});"],
    ['py', '@pytest.mark.skip(\n    reason="later",\n)\n@other\ndef test_ac_001():\n    pass'],
    ['py', 'pytestmark = pytest.mark.skip\n\ndef test_ac_001():\n    pass'],
    ['py', 'class T:\n    def test_ac_001(self):\n        self.skipTest("later")'],
    ['go', 'func TestAC001(t *testing.T) {\n\tt.Skip("later")\n}'],
    ['rs', '#[test]\n#[ignore]\nfn ac_001() {}'],
    ['java', '@Disabled\nclass T {\n  @Test\n  void ac001() {}\n}'],
    ['cs', '[Fact(Skip = "later")]\npublic void AC001()\n{\n}'],
    ['rb', 'it "AC-001" do\n  skip "later"\nend'],
  ],
};

describe('one test file', () => {
  const cases = Object.entries(CASES).flatMap(([coverage, files]) =>
    files.map(([extension, text], at) => ({ coverage, file: `tests/${coverage}-${at}.${extension}`, text })),
  );
  let found;
  beforeAll(async () => {
    const s = scene('no-test');
    s.repo.put(Object.fromEntries(cases.map(({ file, text }) => [file, text])));
    found = await linkedTests(s);
  });

  test.each(cases)('$file: $text', ({ coverage, file }) => {
    expect(coverageBy(found.filter((it) => it.file === file))).toBe(coverage);
  });
});

test('a test inside a source file counts, and the code around it does not', async () => {
  const s = scene('no-test');
  s.repo.put({ 'src/lib.rs': 'fn ac_001() -> u8 { 1 }\n' });
  expect(await coverageOf(s)).toBe('none');
  s.repo.put({ 'src/lib.rs': '#[cfg(test)]\nmod tests {\n    #[test]\n    fn ac_001_sums() {}\n}\n' });
  expect(await coverageOf(s)).toBe('covered');
});

test("an earlier spec's test counts only once it has itself changed", async () => {
  const s = scene((dir) => repo(dir, { 'tests/old.test.js': TEST }).branch('002-search'));
  expect(await coverageOf(s)).toBe('none');
  s.repo.put({ 'tests/old.test.js': `${TEST.replaceAll("'", '"')}test('more', () => {});\n` });
  expect(await coverageOf(s)).toBe('none');
  s.repo.put({ 'tests/old.test.js': null, 'tests/moved.test.js': `// Moved.\n${TEST}` });
  expect(await coverageOf(s)).toBe('none');
  s.repo.put({ 'tests/moved.test.js': TEST.replace('[2, 3]', '[1, 4]') });
  expect(await coverageOf(s)).toBe('covered');
});
