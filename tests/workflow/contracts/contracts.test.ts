import { expect, test } from 'vitest';
import { workflow } from '../../support/running-workflow.ts';
import type { Scene } from '../../support/scene.ts';
import { secrets } from '../../support/secrets.ts';
import { SPEC } from '../../support/worlds.ts';
import {
  CLASSIFY,
  complete,
  hand,
  inFolder,
  LAST,
  missing,
  NO_TRUTH,
  owing,
  PASS,
  read,
  running,
  SCAN,
} from './handing.ts';

/** Hands in each value in turn. An empty expectation means that it meets the contract. */
async function expectEach(s: Scene, name: string, cases: [unknown, string][]): Promise<void> {
  for (const [value, expected] of cases) {
    expect((await hand(s, name, value)).decision).toBe('pass');
    if (expected) expect(await missing(s)).toContain(expected);
    else expect(await missing(s)).toBe('');
  }
}

const finding = (severity: string, more = {}) => [{ severity, path: 'src/cart.js', problem: 'Wrong.', ...more }];

test('a review is JSON with a verdict that agrees with its findings', async () => {
  const s = await inFolder([owing('review')]);
  expect(await missing(s)).toContain('is missing. Next: have the agent review-agent write `.pipeline/review.json`');
  const pretty = JSON.stringify(PASS, null, 2);
  await expectEach(s, 'review', [
    [`\uFEFF${pretty.replaceAll('\n', '\r\n')}`, ''],
    [`\`\`\`json\n${pretty}\n\`\`\``, 'code fence'],
    ['{\n"verdict": "PASS",\n}', 'line 3, column 1 (trailing comma)'],
    ['', 'is empty'],
    ['null', 'must be an object'],
    ['['.repeat(100_000), 'is not valid JSON'],
    [' '.repeat(2 ** 20) + pretty, 'limit of 1 MiB'],
    [{ ...PASS, verdict: undefined }, 'needs `verdict`'],
    [{ ...PASS, verdict: 'pass' }, '`verdict` must be one of PASS, FAIL'],
    [{ ...PASS, verdict: 'FAIL' }, '`findings` is empty'],
    [{ ...PASS, findings: finding('high') }, '`findings[0]` is high'],
    [{ ...PASS, findings: finding('low', { lines: 1 }) }, 'In `findings[0]`: Unknown key `lines`'],
    [{ ...PASS, findings: finding('low', { cwe: '89' }) }, 'like CWE-89'],
    [{ ...PASS, findings: finding('medium', { cwe: 'CWE-89' }) }, ''],
    [{ ...PASS, verdict: 'FAIL', findings: finding('high') }, ''],
  ]);
});

test('a secret in an invalid output is masked in the refusal', async () => {
  await expectEach(await running([owing('review')]), 'review', [
    [{ ...PASS, verdict: secrets.github_token }, '[masked]'],
  ]);
});

test('a scan names real files', async () => {
  const file = (path: string) => ({ ...SCAN, files: [{ ...SCAN.files[0], path }] });
  const risk = { ...SCAN, risk_signals: [{ kind: 'auth', path: 'src/new.js', evidence: 'A login.' }] };
  await expectEach(await inFolder([owing('scan')]), 'scan', [
    [file('./src/cart.js'), ''],
    [file('src/gone.js'), '`files[0].path` is `src/gone.js`, which is not a file here'],
    [file('src'), 'is not a file here'],
    [file('../shop/src/cart.js'), 'from the project root'],
    [{ ...SCAN, files: [] }, 'No file would change'],
    [{ ...SCAN, new_files: [{ path: 'src/cart.js', layer: 'ui' }] }, 'exists already'],
    [risk, '`risk_signals[0].path`'],
    [{ ...risk, new_files: [{ path: 'src/new.js', layer: 'server' }] }, ''],
  ]);
});

test('under trust the intent lists each MUST NEVER, and the truth answers each gap', async () => {
  const rules = { '.claude/rules/security.md': '- MUST NEVER: log a card number.\n' };
  const s = await inFolder([owing('scan'), CLASSIFY, owing('intent'), owing('truth'), LAST], rules);
  const risk_signals = [{ kind: 'encryption', path: 'src/cart.js', evidence: 'Cards.' }];
  await hand(s, 'scan', { ...SCAN, risk_signals, rules_gaps: [{ id: 'GAP-1', description: 'Rounding.' }] });
  await complete(s);
  await complete(s);
  const [id = 'none'] = /MN-\w+/.exec(read(s, '.pipeline/must-never.md')) ?? [];
  const intent = { title: 'Add a discount', goal: 'Sell.', in_scope: ['It.'], out_of_scope: [], must_never: [id] };
  await expectEach(s, 'intent', [
    [{ ...intent, must_never: [] }, `lacks ${id}`],
    [{ ...intent, title: 'Two\nlines' }, '`title` cannot be'],
    [intent, ''],
  ]);
  await complete(s);
  const decided = { ...NO_TRUTH, proposals: true, decisions: [{ title: 'A', decision: 'B', reason: 'C' }] };
  const answered = { ...decided, dismissed_gaps: [{ gap: 'GAP-1', reason: 'Covered.' }] };
  await expectEach(s, 'truth', [
    [NO_TRUTH, 'record at least one'],
    [decided, 'GAP-1 must be answered'],
    [{ ...answered, proposals: false }, '`proposals` must be true'],
    [{ ...answered, rules: [{ file: '../settings.md', text: 'A.' }] }, '`rules[0].file`'],
    [{ ...answered, system_map: [{ section: 'A', text: 'B', replaces: 'Nothing' }] }, 'exactly once'],
    [{ ...decided, rules: [{ file: 'money.md', text: 'Round once.', gap: 'GAP-1' }] }, ''],
    [answered, ''],
  ]);
});

test.each([undefined, 'https://json-schema.org/draft/2020-12/schema'])(
  "a project's own schema, of draft %s",
  async ($schema) => {
    const schema = JSON.stringify({ $schema, type: 'object', required: ['cost'] });
    const s = await inFolder([owing('price', 'price.schema.json'), LAST], { 'price.schema.json': schema });
    await expectEach(s, 'price', [
      [{}, 'needs `cost`'],
      [{ cost: 1 }, ''],
    ]);
    s.repo.put({ 'price.schema.json': '{"type": "thing"}' });
    expect(await missing(s)).toContain('is no JSON Schema');
    s.repo.put({ 'price.schema.json': schema });
    expect(await complete(s)).toContain('last');
  },
);

test('the verdict on questions agrees with them and with the spec, and a halt shows them', async () => {
  const s = await inFolder([{ ...owing('questions'), on_verdict: { NEEDS_CLARIFICATION: 'halt' } }, LAST]);
  const spec = 'specs/001-cart/spec.md';
  s.repo.put({ [spec]: SPEC });
  const ready = { verdict: 'READY', summary: 'One requirement.', open_questions: [] };
  const asking = { ...ready, verdict: 'NEEDS_CLARIFICATION', open_questions: ['Which currency?'] };
  await expectEach(s, 'questions', [
    [ready, ''],
    [{ ...asking, verdict: 'READY' }, 'a question is open'],
    [asking, 'marks no question'],
  ]);
  s.repo.put({ [spec]: `${read(s, spec)}\n[NEEDS CLARIFICATION: Which currency?]\n` });
  await expectEach(s, 'questions', [
    [ready, 'says NEEDS CLARIFICATION'],
    [{ ...asking, open_questions: [] }, '`open_questions` is empty'],
    [asking, ''],
  ]);
  const { stdout, stderr } = await workflow(s, 'complete');
  expect(stdout + stderr).toMatch(/halted.*Which currency\?/is);
});

test('the verdict on readiness follows from its scores and caveats', async () => {
  const scorecard = { completeness: 5, clarity: 3, testability: 5, consistency: 5, feasibility: 5 };
  const ready = { verdict: 'READY', summary: 'Sound.', scorecard, risk: 'low', caveats: [] };
  const [low, caveats] = [{ scorecard: { ...scorecard, clarity: 2 } }, ['REQ-001 has two readings.']];
  await expectEach(await inFolder([owing('readiness')]), 'readiness', [
    [ready, ''],
    [{ ...ready, caveats }, 'must be CAVEATS'],
    [{ ...ready, verdict: 'CAVEATS' }, 'must be READY'],
    [{ ...ready, verdict: 'CAVEATS', caveats }, ''],
    [{ ...ready, ...low }, 'must be NOT_READY, as clarity scored under 3'],
    [{ ...ready, ...low, verdict: 'NOT_READY' }, 'Say what has to be fixed'],
    [{ ...ready, ...low, verdict: 'NOT_READY', caveats }, ''],
  ]);
});
