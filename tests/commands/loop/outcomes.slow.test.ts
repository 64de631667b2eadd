import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listLoops } from '../../../src/commands/loop/loop.ts';
import { Repo } from '../../support/repo.ts';
import { must } from '../../support/running-workflow.ts';
import { Scene } from '../../support/scene.ts';
import { put } from '../../support/scratch.ts';
import { secrets } from '../../support/secrets.ts';
import { CAREFUL, FAIL, PASS, SOURCE, SPEC, says, TEST } from './agents.ts';
import { PlayedLoop } from './played-loop.ts';
import { DOCUMENTS, type Setting } from './shop.ts';

/** A loop whose first code passes review. */
function smooth(setting?: Setting): PlayedLoop {
  const loop = new PlayedLoop(setting);
  loop.quirks.code = () => ({ 'src/cancel.js': CAREFUL });
  return loop;
}

const published = ({ gh, pushed }: PlayedLoop) => [...gh.pulls, ...pushed];

test('a gap in the matrix goes to fix, and opens no pull request', async () => {
  const loop = smooth();
  loop.quirks.tests = () => ({ 'tests/cancel.test.js': TEST.replace('AC-001 ', '') });
  const halt = await loop.start();
  expect([halt.state, published(loop)]).toEqual(['halted', []]);
  expect(loop.calls.find(({ stage }) => stage === 'fix')?.prompt).toContain('AC-001');

  loop.quirks.fix = () => ({ 'tests/cancel.test.js': TEST });
  expect(await loop.follow(halt)).toMatchObject({ state: 'finished' });
});

test('a test that holds nothing goes back to its writer, and the reviewers and the report get the proof', async () => {
  const loop = smooth();
  const tests = [TEST.replace(/assert\.equal.*/, 'void cancel({}));'), TEST];
  loop.quirks.tests = () => ({ 'tests/cancel.test.js': tests.shift() ?? '' });
  const end = await loop.start();
  expect(end.state, end.why).toBe('finished');
  expect(loop.stages.slice(5)).toEqual(['tests', 'code', 'tests', 'code', 'review', 'review']);
  expect(loop.calls[7]?.prompt).toMatch(/sent the run back.*cancel/);
  expect(loop.calls.at(-1)?.prompt).toContain('.pipeline/proof.md');
  for (const text of [loop.read(end.report), loop.gh.pulls[0]?.body]) expect(text).toContain('## Proof');
});

test('a check that cannot run opens no pull request', async () => {
  const loop = smooth({ checks: { test: 'node --test', securityscan: 'scanner-that-is-not-installed' } });
  const halt = await loop.start();
  expect([halt.state, published(loop)]).toEqual(['halted', []]);
  expect(halt.why).toContain('securityscan check could not run');
});

test('a missing verdict opens no pull request, and resuming asks only the silent reviewer', async () => {
  const loop = smooth();
  loop.quirks.review = ({ agent }) => (agent === 'strut-security-reviewer' ? {} : undefined);
  const stop = await loop.start();
  expect([stop.state, published(loop)]).toEqual(['stopped', []]);

  loop.quirks = {};
  expect(await loop.follow(stop)).toMatchObject({ state: 'finished' });
  expect(loop.calls.filter(({ stage }) => stage === 'review').map(({ agent }) => agent)).toEqual([
    'strut-criteria-reviewer',
    ...Array(4).fill('strut-security-reviewer'),
  ]);
});

test('open_pr: false commits, pushes nothing and needs no gh; tests in a subfolder run', async () => {
  const files = {
    'package.json': null,
    tests: null,
    'tests/util.test.js': null,
    'api/package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  };
  const loop = new PlayedLoop({ loop: { open_pr: false, models: { code: 'opus' } }, checks: {}, files });
  loop.gh.set({ loggedIn: false });
  loop.quirks.tests = () => ({ 'api/tests/cancel.test.js': TEST });
  const code = ["export const cancel = () => ({ state: 'wrong' });\n", CAREFUL];
  loop.quirks.code = () => ({ 'api/src/cancel.js': code.shift() ?? '' });
  expect(await loop.start()).toMatchObject({ state: 'finished' });
  expect(loop.calls.filter(({ stage }) => stage === 'code')).toMatchObject([
    { model: 'opus' },
    { prompt: expect.stringContaining('in api') },
  ]);
  expect([published(loop), loop.gh.calls]).toEqual([[], []]);
  expect(loop.repo.ask('show', 'loop/cancel:api/src/cancel.js')).toBe(CAREFUL.trim());
});

test('code that changes at the sign-off does not reach the pull request unreviewed', async () => {
  const loop = smooth({ loop: { require_human_gates: ['premerge'], pr_draft: false } });
  const reviews = () => loop.stages.filter((stage) => stage === 'review').length;
  const gate = await loop.start();
  await expect(loop.resume(gate.id, { approve: true }, { CLAUDECODE: '1' })).rejects.toThrow(/person/);
  expect(await loop.resume()).toMatchObject({ state: 'waiting' });

  loop.quirks.fix = () => ({ 'src/cancel.js': `// Shipped orders stay.\n${CAREFUL}` });
  const rejected = await loop.resume(gate.id, { reject: 'Say why shipped orders stay.' });
  expect([rejected.state, reviews()], rejected.why).toEqual(['waiting', 4]);
  expect(loop.calls.at(-3)?.prompt).toContain('Say why shipped orders stay.');

  put(gate.worktree, { 'src/cancel.js': `// By hand.\n${CAREFUL}` });
  const edited = await loop.follow(rejected);
  expect([edited.state, published(loop)]).toEqual(['stopped', []]);
  const advice = /Next: run `strut-(workflow back [^`]+)`/.exec(edited.why)?.[1] ?? edited.why;
  await must(new Scene(new Repo(gate.worktree), loop.home).person(...advice.split(' ')));
  loop.quirks.fix = () => ({});
  const reviewed = await loop.follow(edited);
  expect([reviewed.state, reviews()], reviewed.why).toEqual(['waiting', 6]);
  expect(await loop.follow(reviewed)).toMatchObject({ state: 'finished' });
  expect(loop.gh.pulls).toMatchObject([{ isDraft: false }]);
});

test('a person can edit the spec at its gate, or reject it', async () => {
  const loop = new PlayedLoop({ loop: { require_human_gates: ['spec', 'plan'] } });
  const gate = await loop.start();
  expect(await loop.resume(DOCUMENTS, { reject: 'Cover refunds.' })).toMatchObject({ state: 'waiting' });
  expect(loop.calls[1]?.prompt).toContain('Cover refunds.');

  put(gate.worktree, { 'specs/cancel/spec.md': SPEC.replace('a customer', 'its owner') });
  expect((await loop.follow(gate)).why).toContain('plan.md');
  expect(loop.read(join(gate.worktree, 'specs/cancel/spec.md'))).toContain('its owner');
});

test('loops on different specs run side by side, and a second on the same spec is refused', async () => {
  const loop = smooth({ loop: { open_pr: false }, files: { 'specs/002-undo/SPEC.md': SOURCE } });
  const rivals: unknown[] = [];
  loop.quirks.plan = async ({ spec }) => {
    if (spec === 'specs/cancel')
      rivals.push(await loop.start().catch(String), await loop.resume('cancel').catch(String));
    return undefined;
  };
  const ends = await Promise.all([loop.start(), loop.start('002-undo')]);
  expect(ends.map(({ why }) => why)).toEqual(Array(2).fill('Every stage is done.'));
  expect(rivals).toEqual(Array(2).fill(expect.stringContaining('Another loop is working on specs/cancel')));
  for (const name of ['002-undo', 'cancel'])
    expect(loop.repo.ask('diff', '--name-only', 'main', `loop/${name}`, 'specs')).toMatch(
      new RegExp(`^(specs/${name}/.*\n?){3}$`),
    );
  expect(listLoops(await loop.project())).toHaveLength(2);
});

test('findings reach the backlog and the memory that later loops read, with secrets masked', async () => {
  const token = secrets.github_token;
  const loop = new PlayedLoop({ loop: { require_human_gates: ['premerge'] } });
  loop.repo.put({ [`${DOCUMENTS}/PRD.md`]: `# Cancel with ${token}\n`, 'docs/undo/PRD.md': SOURCE });
  const finding = (severity: string, problem: string) => ({ severity, path: 'src/cancel.js', problem });
  const verdicts = [
    { ...FAIL, summary: `It logs ${token}.`, findings: [finding('high', `It logs ${token}.`)] },
    { ...PASS, findings: [finding('low', 'The name is vague.')] },
  ];
  loop.quirks.review = (brief) => says(brief, verdicts.shift() ?? PASS);
  const gate = await loop.start();
  expect(gate.state, gate.why).toBe('waiting');
  await expect(loop.start()).rejects.toThrow(gate.resume);
  await loop.follow(gate);

  expect(loop.read('.pipeline/backlog.md').match(/- \[ \] .*The name is vague/g)).toHaveLength(1);
  for (const file of [gate.report, join(gate.report, '../events.jsonl'), '.pipeline/memory.md']) {
    expect(loop.read(file)).toContain('It logs');
    expect(loop.read(file)).not.toContain(token.slice(8));
  }
  expect(JSON.stringify([loop.gh.pulls, loop.shown])).not.toContain(token.slice(8));

  loop.quirks.specify = () => 'offline';
  const later = await loop.start('docs/undo');
  expect(loop.calls.at(-1)?.prompt).toContain('.pipeline/memory.md');
  expect(loop.read(join(later.worktree, '.pipeline/memory.md'))).toContain('It logs');
});
