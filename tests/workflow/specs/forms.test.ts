import { describe, expect, test } from 'vitest';
import { scene } from '../../support/scene.ts';
import { KIRO, OPENSPEC, PROPOSAL, SPEC_FILES, SPEC_KIT } from '../../support/spec-forms.ts';
import { repo } from '../../support/worlds.ts';

async function run(command: string, files: Record<string, string>) {
  const here = scene((dir) => repo(dir).branch('sum').put(files));
  return JSON.parse((await here.strut('spec', command, '--json')).stdout);
}

const edited = (files: Record<string, string>, edit: (text: string) => string) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, edit(text)]));

describe('lint', () => {
  const asOnWindows = (text: string) => `\uFEFF${text.replace(/^- /gm, '* ').replaceAll('\n', '\r\n')}`;

  test.each([
    ['Spec Kit', 2, 3],
    ['Kiro', 2, 3],
    ['OpenSpec', 2, 2],
    ['prose', 0, 0],
  ])('reads %s in its own form', async (form, requirements, criteria) => {
    for (const files of [SPEC_FILES[form], edited(SPEC_FILES[form], asOnWindows)])
      expect(await run('lint', files)).toMatchObject({ form, requirements, criteria, findings: [], ok: true });
  });

  test.each([
    ['Spec Kit', 'FR-002**', 'FR-001**', 'FR-001 is already defined on line 21.'],
    ['Spec Kit', 'the prices', '[NEEDS CLARIFICATION: with tax?]', 'NEEDS CLARIFICATION is still open.'],
    ['Spec Kit', 'prices 2 and 3', '[initial state]', 'A placeholder is left: [initial state].'],
    ['Spec Kit', '### Edge', '### User Story 2 - Pay (Priority: P2)\n### Edge', 'US2 has no acceptance scenario.'],
    ['Spec Kit', 'System MUST sum the prices', '', 'FR-001 has no text.'],
    ['Kiro', /1\. WHEN the cart.*/, '', 'Requirement 2 has no acceptance criterion.'],
    ['Kiro', 'Requirement 2', 'Requirement 1', 'Requirement 1 is already defined on line 9.'],
    ['Kiro', 'be 0', 'be 0\n2. It SHALL show', '1.2 is already defined on line 18.'],
    ['OpenSpec', 'REMOVED', 'MODIFIED', 'Flat price has no scenario.'],
    ['OpenSpec', 'Flat price', 'Cart total', 'Cart total is already defined on line 3.'],
    ['OpenSpec', 'The cart SHALL sum its prices.', '', 'Cart total has no text.'],
  ])('%s: finds the fault when %s becomes %j', async (form, from, to, problem) => {
    const files = edited(SPEC_FILES[form], (text) => text.replace(from, to));
    expect((await run('lint', files)).findings.map((it) => it.problem)).toEqual([problem]);
  });

  test("Kiro's tasks must cite criteria that exist", async () => {
    const tasks = '- [ ] 1. Sum\n  - _Requirements: 1.1-1.2, 2, 2.4_\n';
    const { findings } = await run('lint', { ...SPEC_FILES.Kiro, '.kiro/specs/sum/tasks.md': tasks });
    expect(findings).toMatchObject([{ line: 2, problem: 'The spec does not define 2.4.' }]);
  });

  test("Kiro's bugfix spec has the expected and the unchanged behaviour as criteria", async () => {
    const text = ['Current', 'Expected', 'Unchanged'].map(
      (name, at) => `### ${name} Behavior\n${at + 1}.1 WHEN a THEN b\n${at + 1}.2 WHEN c THEN d\n`,
    );
    expect(await run('lint', { '.kiro/specs/sum/bugfix.md': text.join('\n') })).toMatchObject({
      ok: true,
      criteria: 4,
    });
  });

  test('an OpenSpec change needs a requirement, unless it says that it has none', async () => {
    const files = { 'openspec/changes/sum/proposal.md': PROPOSAL };
    expect((await run('lint', files)).findings).toMatchObject([{ problem: 'The spec has no requirement.' }]);
    expect((await run('lint', { ...files, 'openspec/changes/sum/.openspec.yaml': 'skip_specs: true\n' })).ok).toBe(
      true,
    );
  });
});

describe('trace', () => {
  const js = (...titles: string[]) => titles.map((title) => `test('${title}', () => { sum(); });\n`).join('');

  test.each([
    ['Spec Kit', 'a.test.js', `${js('FR-001 sums', 'FR-0021')}// FR-002\n${js('empties')}`, ['FR-002']],
    ['Spec Kit', 'test_a.py', 'def test_fr_001_sums():\n    assert a\ndef test_fr002():\n    assert b\n', []],
    ['Spec Kit', 'a.test.js', `describe('[US1]', () => {\n${js('US1-AS2 is empty')}});`, ['US1-AS1']],
    ['Spec Kit', 'a.test.js', js('User Story 1: totals'), []],
    ['Kiro', 'a.test.js', `// Validates: Requirements 1.1, 2.1\n${js('sums', 'rounds 1.2 down')}`, ['1.2']],
    ['Kiro', 'a.test.js', js('1.1 sums', 'is zero (1.2)', 'Req 2.1: empties'), []],
    ['Kiro', 'test_a.py', 'def test_a():\n    """**Validates: Requirements 1.1-1.2**"""\n    assert a\n', ['2.1']],
    ['Kiro', 'a.test.js', `${js('sums')}// Requirements 1.1\n`, ['1.1', '1.2', '2.1']],
    ['OpenSpec', 'a.test.js', js('Scenario: empty cart with coupon'), ['Empty cart']],
    ['OpenSpec', 'a_test.go', 'func TestEmptyCart(t *testing.T) {\n\tsum()\n}\n', ['Empty cart with coupon']],
    ['prose', 'a.test.js', js('sums'), []],
  ])('%s: %s with %j leaves out %j', async (form, name, code, untested) => {
    const { gaps } = await run('trace', { ...SPEC_FILES[form], [`tests/${name}`]: code });
    expect(gaps.flatMap(({ problem }) => / names (.+?)(?: outside a comment)?\.$/.exec(problem)?.[1] ?? [])).toEqual(
      untested,
    );
  });

  test("a modified requirement's scenario may have its test from before", async () => {
    const files = edited(SPEC_FILES.OpenSpec, (text) => text.replace('ADDED', 'MODIFIED'));
    const here = scene((dir) =>
      repo(dir, { 'tests/a.test.js': js('empty cart') })
        .branch('sum')
        .put(files),
    );
    const { criteria } = JSON.parse((await here.strut('spec', 'trace', '--json')).stdout);
    expect(criteria.map(({ tests }) => tests.length)).toEqual([1, 0]);
  });
});

describe("the branch's spec", () => {
  const ARCHIVED = 'openspec/changes/archive/2026-01-22-sum/proposal.md';
  const BLANK_KIT = `# Feature Specification: Sum\n## Guidelines\n- Focus on what users need\n1. **Given** [initial state], **When** [action]\n- **FR-001**: System MUST [specific capability, e.g., "log in"]\n`;
  const BLANK_KIRO =
    '### Requirement 1\n**User Story:** As a [role], I want [feature], so that [benefit]\n1. WHEN [event] THEN [system] SHALL [response]\n';
  const GLOB = { '.strut.yml': 'specs:\n  folders: ["{apps,libs}/*/design"]\n' };

  test.each([
    ['in a package, by its name', { 'apps/web/specs/007-sum/spec.md': SPEC_KIT }, {}, true],
    ['new in a package', {}, { 'apps/web/.kiro/specs/tax/requirements.md': KIRO }, true],
    ["another feature's in a package", { 'apps/web/specs/007-tax/spec.md': SPEC_KIT }, {}, false],
    ['of superpowers', SPEC_FILES.prose, {}, true],
    ['under a glob', { ...GLOB, 'libs/a/design/sum.md': PROPOSAL }, {}, true],
    ['outside the glob', GLOB, { 'tools/a/design/sum.md': PROPOSAL }, false],
    ['archived on the branch', {}, { [ARCHIVED]: PROPOSAL }, true],
    ['archived in a package', {}, { [`web/${ARCHIVED}`]: PROPOSAL }, true],
    ['archived before', { [ARCHIVED]: PROPOSAL }, {}, false],
    ["OpenSpec's standing spec", { 'openspec/specs/sum/spec.md': OPENSPEC }, {}, false],
    ["a test's data", {}, { 'tests/fixtures/specs/sum/spec.md': SPEC_KIT }, false],
    ["Spec Kit's blank", {}, { 'specs/002-sum/spec.md': BLANK_KIT }, false],
    [
      "a copy of a package's own template",
      { 'web/.specify/presets/team/templates/spec-template.md': PROPOSAL },
      { 'web/specs/002-sum/spec.md': PROPOSAL },
      false,
    ],
    ["Kiro's blank", {}, { '.kiro/specs/sum/requirements.md': BLANK_KIRO }, false],
    [
      "OpenSpec's blank",
      {},
      { 'openspec/changes/sum/proposal.md': '## Impact\n- Affected specs: [list them]\n- `<name>`: <what>\n' },
      false,
    ],
  ])('%s', async (_, onMain, onBranch, counts) => {
    const here = scene((dir) => repo(dir, onMain).branch('sum').put(onBranch));
    expect((await here.askWrite('src/new.js')).gates.includes('spec-gate')).toBe(!counts);
  });

  test.each([
    ['002-sum-coupons', false],
    ['002-sum-T003', true],
  ])("on %s, stacked on 002-sum, the parent's counts: %s", async (branch, counts) => {
    const here = scene((dir) => repo(dir).branch('002-sum').commit(SPEC_FILES['Spec Kit']).push().branch(branch));
    expect((await here.askWrite('src/new.js')).gates.includes('spec-gate')).toBe(!counts);
  });
});
