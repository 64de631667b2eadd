import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listDir } from '../../../src/shared/files.ts';
import { FAIL, specFiles } from '../../support/played-agents.ts';
import { exec } from '../../support/scratch.ts';
import { editing, PlayedRun, runAt } from './played-run.ts';

test('a rejected pull request goes to the clean-up, then back to the spec, and stays one pull request', async () => {
  const run = await runAt('pr-review');
  const pushed = (path: string) => run.repo.ask('show', `@{upstream}:${path}`);

  expect(await run.person('reject', '--reason', 'Say who may cancel')).toMatchObject({ code: 0 });
  expect(await run.next()).toMatchObject({
    step: 'clean-up',
    reopened: { by: 'person', reason: 'Say who may cancel' },
  });
  run.quirks['strut-implementer'] = editing((text) => `// Only the owner may.\n${text}`);
  expect(await run.until('pr-review')).toEqual(['clean-up', 'clean-up-review', 'build', 'pr']);
  expect(pushed('src/cancel.js')).toContain('Only the owner may');

  expect(await run.person('reject', '--to', 'spec', '--reason', 'Label it too')).toMatchObject({ code: 0 });
  const { spec } = await run.next();
  const wider = specFiles({ spec, decompose: true, mustNever: [] });
  run.quirks['strut-spec-writer'] = () => editing((text) => text.replace('[ ] T001', '[x] T001'))(wider);
  const again = ['spec', 'spec-review', 'approve-spec', 'branch', 'tests', 'code', 'review', 'commit', 'build', 'pr'];
  expect(await run.until('pr-review')).toEqual(again);
  expect(pushed('src/label.js')).toContain('label');
  expect(run.gh.pulls).toMatchObject([{ body: expect.stringContaining('AC-002') }]);
  expect((await run.next()).state).toBe('person');

  await run.until('finished');
  await expect(run.start('Add gift cards')).rejects.toThrow('run `git switch main`');
  run.repo.git('switch', '-q', 'main');
  await run.start('Add gift cards');
  await run.until('spec');
  expect((await run.next()).spec).toBe('specs/003-add-gift-cards');
});

test('trust switches on from the real diff, and a failed review goes back to the implementer', async () => {
  const run = await runAt('code');
  expect((await run.next()).modifiers).toEqual([]);
  run.quirks['strut-implementer'] = (writes) => ({ ...writes, 'src/auth/session.js': 'export const user = 1;\n' });
  await run.until('review');
  expect(await run.next()).toMatchObject({
    modifiers: ['trust'],
    inputs: expect.arrayContaining(['.pipeline/must-never.md']),
  });
  expect(readFileSync(join(run.dir, '.pipeline/diff.patch'), 'utf8')).toContain('+export const user = 1;');

  run.quirks['strut-security-reviewer'] = editing(() => JSON.stringify(FAIL));
  await run.until('code');
  expect((await run.next()).inputs).toContain('.pipeline/review.strut-security-reviewer.json');
});

test("a new change sees none of an old run's files", async () => {
  const run = await runAt('approve-spec');
  const old = (await run.next()).spec;
  await expect(run.start('Add gift cards')).rejects.toThrow('already running');
  await run.person('workflow', 'reset');
  await expect(run.start('Add gift cards')).rejects.toThrow(`run \`mv ${old} .pipeline/\``);
  expect(await run.call('Bash', { command: `mv ${old} .pipeline/` })).toMatchObject({ decision: 'pass' });
  await exec('mv', [`${old}`, '.pipeline/'], { home: run.dir });

  await run.start('Add gift cards');
  const left = listDir(join(run.dir, '.pipeline')).filter((entry) => entry.isFile() && !entry.name.startsWith('.'));
  expect(left.map(({ name }) => name)).toEqual(['biome.json', 'request.md']);
  await expect(run.complete()).rejects.toThrow('scan.json');
  await run.until('spec');
  const { spec, inputs } = await run.next();
  expect(spec).toMatch(/add-gift-cards$/);
  expect(inputs.filter((input) => input.includes('review') || input.startsWith(`${old}`))).toEqual([]);
});

test("a pause ends at the person's next prompt, and at no other", async () => {
  const run = new PlayedRun();
  await run.strut('workflow', 'start', 'strut', '--step', '--change', 'Add gift cards');
  await run.until('paused');
  await run.fire('UserPromptSubmit', { prompt: 'An agent has finished.', source: 'system' });
  await expect(run.complete()).rejects.toThrow('paused');
  await run.fire('UserPromptSubmit', { prompt: 'go on', source: 'user' });
  expect(await run.next()).toMatchObject({ state: 'engine', step: 'classification' });
});
