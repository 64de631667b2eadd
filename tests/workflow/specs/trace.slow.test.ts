import { beforeAll, describe, expect, test } from 'vitest';
import { readMustNeverRules } from '../../../src/workflow/specs/must-never.ts';
import { acceptPolicy } from '../../support/accept.ts';
import { asPerson } from '../../support/running-workflow.ts';
import { type Scene, scene } from '../../support/scene.ts';
import { KIRO } from '../../support/spec-forms.ts';
import { SPEC, TEST } from '../../support/worlds.ts';

async function useTestCommand(s: Scene, command: string) {
  s.repo.put({ '.strut.yml': JSON.stringify({ checks: { test: command } }) });
  await acceptPolicy(s);
}

test('the result is the recorded run of the code as it is', async () => {
  const s = scene('ready');
  await useTestCommand(s, 'node --test');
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
  s.repo.put(files);
  await useTestCommand(s, command);
  await s.strut('verify', 'test');
  const { code, stdout } = await s.strut('spec', 'trace');
  return `${code} ${stdout.replace(/ +/g, ' ')}`;
}

describe('a test has its own result', () => {
  const cases = [
    ['passed', "test('AC-001 sums', () => {});\ntest('other', () => { throw 1; });"],
    ['passed', 'for (const n of [1, 2]) test(`AC-002 sums ${n} items`, () => {});'],
    ['passed', "describe('AC-003', () => {\n  test('sums', () => {});\n});"],
    ['passed', "test('AC-004', { skip: process.platform === 'none' }, () => {});"],
    ['failed', "test('AC-005 sums', () => {});\nimport './absent.js';"],
    ['skipped', "const later = test.skip; later('AC-006 sums', () => {});"],
    ['left out', "if (!process) test('AC-007 sums', () => {});\ntest('other', () => {});"],
  ].map(([result, text], at) => ({ result, text, file: `tests/case-${at + 1}.test.js` }));

  // One run of the tests serves every case: each has its own criterion and file.
  let traced: string;
  beforeAll(async () => {
    const spec =
      SPEC +
      cases
        .slice(1)
        .map((_, at) => `- AC-00${at + 2} (REQ-001): It sums.\n`)
        .join('');
    const files = Object.fromEntries(cases.map(({ file, text }) => [file, nodeTests(text)]));
    traced = await traceAfter({ ...files, [SPEC_TEST]: null, 'specs/001-cart/spec.md': spec }, 'node --test');
  });

  test.each(cases)('$result for $text', ({ result, file }) => expect(traced).toContain(`${file}:2 ${result}\n`));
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
  expect(await traceAfter({}, `node --test ${SPEC_TEST} || true`)).toContain(
    'Failing: tests/T001-cart.test.js: AC-001',
  );
});

test('with an unknown runner, the result is that of the whole command, and says so', async () => {
  const traced = await traceAfter({}, 'true');
  expect(traced).toMatch(/^0 /);
  expect(traced).toContain(`${SPEC_TEST}:5 passed (whole command)\n`);
  expect(traced).toContain('goes by the exit code');
});

test('a requirement without a criterion, and a criterion without a requirement, are gaps', async () => {
  const s = scene('ready');
  const gapsOf = async (text: string) => {
    s.repo.put({ 'specs/001-cart/spec.md': text });
    return (await s.strut('spec', 'trace')).stdout;
  };
  expect(await gapsOf('- AC-001: It sums.\n- REQ-001: The cart shall sum.\n')).toMatch(
    /spec\.md:2: REQ-001 has no acceptance criterion\..*spec\.md:1: AC-001 is linked to no requirement\./s,
  );
  expect(await gapsOf('The cart sums.\n')).toContain('spec.md:1: The spec has no requirement with an id.');
});

test("a test that cites Kiro's criterion in a comment has its own result", async () => {
  const tests = nodeTests(
    '// Validates: Requirements 1.1',
    "test('adds', () => {});",
    '// Validates: Requirements 1.2',
    "test('adds tax', () => { throw new Error('no'); });",
    "test.skip('2.1 empties', () => {});",
  );
  const traced = await traceAfter({ 'specs/001-cart/spec.md': KIRO, [SPEC_TEST]: tests }, 'node --test');
  for (const row of [`1.1 ${SPEC_TEST}:3 passed`, `1.2 ${SPEC_TEST}:5 failed`, `2.1 ${SPEC_TEST}:6 skipped`])
    expect(traced).toContain(row);
});
