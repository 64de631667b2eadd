// What a refusal says, and lines that follow its advice where the cases' prepared repositories cannot show it.

import { expect, test } from 'vitest';
import { formatVerdict } from '../../src/engine/format-verdict.ts';
import type { GateFinding } from '../../src/engine/gate.ts';
import { decisionFromFindings } from '../../src/engine/run-gates.ts';
import { type Scene, scene } from '../support/scene.ts';
import { repo } from '../support/worlds.ts';

const bash = (here: Scene, command: string) => here.call('Bash', { command });

test('a refusal of several commands says that none ran, and keeps its warnings apart', async () => {
  const here = scene('no-test');
  const write = "echo 'f();' > src/a.js";
  expect((await bash(here, `env ${write}`)).text).not.toContain('Nothing in the line ran');
  expect((await bash(here, `${write} && git add -A && git commit -m x`)).text).toMatch(
    /^\[test-first\].*\nNothing in the line ran.*\n.*`strut waive`\.\nWarnings.*:\n\[docs\]/m,
  );
});

test('at the end of a turn too, a warning is not among the things to do', () => {
  const finding = (gate: string, mode: 'block' | 'warn') => ({ gate, mode, root: '/', problem: gate, next: 'fix' });
  const [docs, checks] = [finding('docs', 'warn'), finding('stop-gate', 'block')];
  const atStop = (...findings: GateFinding[]) => {
    const verdict = { decision: decisionFromFindings(findings), findings, waived: [], notes: [], timings: {} };
    return formatVerdict(verdict, { name: 'Stop', cwd: '/' });
  };
  expect(atStop(docs, checks)).toMatch(/^Before you stop:\n\[stop-gate\].*\n.*\nWarnings.*:\n\[docs\].*$/);
  expect(atStop(docs)).toMatch(/^Warnings.*:\n\[docs\]/);
});

test('a merge may follow the check that it needs, and no other', async () => {
  const policy = 'checks:\n  e2e: node --test\ngates:\n  proof: off\n';
  const here = scene((dir) => repo(dir, { '.strut.yml': policy }).branch('fix/x').commit({ 'src/a.js': 'f();\n' }));
  const merge = 'git switch main && git merge fix/x';
  for (const check of ['strut verify e2e &&', 'strut verify &&', 'strut verify lint e2e --json &&'])
    expect((await bash(here, `${check} ${merge}`)).gates, check).toEqual([]);
  for (const check of ['strut verify e2e;', 'strut verify test &&', 'strut prove &&', 'strut verify --list &&'])
    expect((await bash(here, `${check} ${merge}`)).gates, check).toEqual(['e2e-merge']);
});

test('what follows the end of a step, or the way back to one, is checked as that step', async () => {
  const workflow = `name: three
steps:
  - { id: docs, allow: { write: [docs] } }
  - { id: tests, allow: { write: [test] } }
  - { id: code, allow: { write: [source] } }
`;
  const here = scene('ready');
  here.repo.commit({ 'workflows/three.yml': workflow });
  expect(await here.person('workflow', 'start', 'three')).toMatchObject({ code: 0 });
  const [docs, tests, code] = ['docs/a.md', 'tests/a.test.js', 'src/a.js'].map((path) => `echo 'f();' > ${path}`);
  const end = 'strut-workflow complete';
  const passes = async (line: string) => !(await bash(here, line)).gates.includes('workflow-gate');
  for (const line of [
    `${docs} && ${end} && ${tests}`,
    `strut workflow complete docs && ${tests} && ${end} && ${code}`,
    `${end} && ${end} && ${end} && ${docs} && ${code}`,
  ])
    expect(await passes(line), line).toBe(true);
  for (const line of [
    `${end}; ${tests}`,
    `${end} | cat && ${tests}`,
    `${tests} && ${end}`,
    `${end} && ${code}`,
    `${end} && ${docs}`,
    `${end} && true; ${end} && ${code}`,
  ])
    expect(await passes(line), line).toBe(false);

  await here.strut('workflow', 'complete');
  expect(await passes(`strut-workflow back docs --reason 'A typo' && ${docs}`)).toBe(true);
  expect(await passes(`strut-workflow back code --reason Soon && ${code}`)).toBe(false);
});
