import { expect, test } from 'vitest';
import { changedLinkedTests } from '../../../src/workflow/specs/linked-tests.ts';
import { readMustNeverRules } from '../../../src/workflow/specs/must-never.ts';
import { acceptPolicy } from '../../support/accept.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { repo, TEST } from '../../support/worlds.ts';

const standingOf = async (s: Scene) => {
  const tests = await asPerson(s, (project) => changedLinkedTests(project.requireCheckout(), ['AC-001']));
  return tests.length ? (tests.every(({ skipped }) => skipped) ? 'skipped' : 'covered') : 'none';
};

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

test.each(Object.entries(CASES).flatMap(([standing, cases]) => cases.map((it) => [standing, ...it])))(
  '%s: .%s %j',
  async (standing, extension, text = '') => {
    const s = scene('no-test');
    s.repo.put({ [`tests/cart.${extension}`]: text });
    expect(await standingOf(s)).toBe(standing);
  },
);

test('a test inside a source file counts, and the code around it does not', async () => {
  const s = scene('no-test');
  s.repo.put({ 'src/lib.rs': 'fn ac_001() -> u8 { 1 }\n' });
  expect(await standingOf(s)).toBe('none');
  s.repo.put({ 'src/lib.rs': '#[cfg(test)]\nmod tests {\n    #[test]\n    fn ac_001_sums() {}\n}\n' });
  expect(await standingOf(s)).toBe('covered');
});

test("an earlier spec's test counts only once it has itself changed", async () => {
  const s = scene((dir) => repo(dir, { 'tests/old.test.js': TEST }).branch('002-search'));
  expect(await standingOf(s)).toBe('none');
  s.repo.put({ 'tests/old.test.js': `${TEST.replaceAll("'", '"')}test('more', () => {});\n` });
  expect(await standingOf(s)).toBe('none');
  s.repo.put({ 'tests/old.test.js': null, 'tests/moved.test.js': `// Moved.\n${TEST}` });
  expect(await standingOf(s)).toBe('none');
  s.repo.put({ 'tests/moved.test.js': TEST.replace('[2, 3]', '[1, 4]') });
  expect(await standingOf(s)).toBe('covered');
});

test('the result is the recorded run of the code as it is', async () => {
  const s = scene('ready');
  const traced = async (...flags: string[]) => {
    const { code, stdout } = await s.strut('spec', 'trace', ...flags);
    return `${code} ${stdout.split('\n\n')[0]?.split('\n').at(-1)?.replace(/ +/g, ' ')}`;
  };
  const row = 'REQ-001 AC-001 tests/T001-cart.test.js:5';
  expect(await traced()).toBe(`1 ${row} not run`);
  await s.strut('verify', 'test');
  expect(await traced()).toBe(`1 ${row} failed`);
  s.repo.put({ 'src/cart.js': 'export const total = ([a, b]) => a + b;\n' });
  expect(await traced()).toBe(`1 ${row} stale`);
  s.repo.put({ '.claude/rules/security.md': 'MUST NEVER: total less than zero\n' });
  await s.strut('verify', 'test');
  expect(await traced()).toBe(`0 ${row} passed`);

  const id = await asPerson(s, async (project) => readMustNeverRules(project)[0]?.id ?? '');
  expect(await traced('--trust')).toBe(`1 MUST NEVER ${id} - no test`);
  s.repo.put({ 'tests/never.test.js': TEST.replace('AC-001', id.replace('MN-', 'mn_')) });
  await s.strut('verify', 'test');
  expect(await traced('--trust')).toBe(`0 MUST NEVER ${id} tests/never.test.js:5 passed`);
});

const SPEC_TEST = 'tests/T001-cart.test.js';
const nodeTests = (...lines: string[]) => `import { describe, test } from 'node:test';\n${lines.join('\n')}\n`;

async function traceAfter(files: Record<string, string | null>, command: string, s = scene('ready')) {
  s.repo.put({ ...files, '.strut.yml': JSON.stringify({ checks: { test: command } }) });
  await acceptPolicy(s);
  await s.strut('verify', 'test');
  const { code, stdout } = await s.strut('spec', 'trace');
  return `${code} ${stdout.replace(/ +/g, ' ')}`;
}

test.for([
  ['passed', "test('AC-001 sums', () => {});\ntest('other', () => { throw 1; });"],
  ['passed', 'for (const n of [1, 2]) test(`AC-001 sums ${n} items`, () => {});'],
  ['passed', "describe('AC-001', () => {\n  test('sums', () => {});\n});"],
  ['passed', "test('AC-001', { skip: process.platform === 'none' }, () => {});"],
  ['failed', "test('AC-001 sums', () => {});\nimport './absent.js';"],
  ['skipped', "const later = test.skip; later('AC-001 sums', () => {});"],
  ['left out', "if (!process) test('AC-001 sums', () => {});\ntest('other', () => {});"],
])('a test has its own result: %s for %j', async ([result = '', text = '']) => {
  expect(await traceAfter({ [SPEC_TEST]: nodeTests(text) }, 'node --test')).toContain(`${SPEC_TEST}:2 ${result}\n`);
});

test('a test in a file that the command leaves out is a gap', async () => {
  const traced = await traceAfter(
    { 'tests/other.js': nodeTests("test('a', () => {});") },
    'node --test tests/other.js',
  );
  expect(traced).toMatch(/^1 /);
  expect(traced).toContain(`${SPEC_TEST}:5: The test for AC-001 is not among those that the test command ran.`);
});

test("an earlier spec's test in the same file does not pass for one that was left out", async () => {
  const old = "test('AC-001 logs in', () => {});";
  const s = scene('ready');
  s.repo
    .git('stash', '-uq')
    .git('switch', '-q', 'main')
    .commit({ 'tests/both.js': nodeTests(old) });
  s.repo.git('switch', '-q', '-').git('merge', '-q', '--no-edit', 'main');
  if (s.repo.ask('stash', 'list')) s.repo.git('stash', 'pop');
  const files = { [SPEC_TEST]: null, 'tests/both.js': nodeTests(old, "if (!process) test('AC-001 sums', () => {});") };
  expect(await traceAfter(files, 'node --test tests/both.js', s)).toContain('tests/both.js:3 left out\n');
});

test('a failed test is a gap though the command hides its exit code', async () => {
  expect(await traceAfter({}, 'node --test || true')).toContain('Failing: tests/T001-cart.test.js: AC-001');
});

test('with an unknown runner, the result is that of the whole command, and says so', async () => {
  const traced = await traceAfter({}, 'true');
  expect(traced).toMatch(/^0 /);
  expect(traced).toContain(`${SPEC_TEST}:5 passed (whole command)\n`);
  expect(traced).toContain('goes by the exit code');
});
