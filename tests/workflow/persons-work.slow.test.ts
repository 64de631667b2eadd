import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../../src/shared/files.ts';
import { SPEC } from '../support/worlds.ts';
import { PlayedRun } from './actions/played-run.ts';
import { leaveWork, workOf } from './checks/uncommitted-work.ts';

test("the pipeline reaches a pull request with none of the person's work in a diff or a commit", async () => {
  const run = new PlayedRun({ trust: true });
  leaveWork(run.repo).put({ 'specs/007-draft/spec.md': `${SPEC}private\n` });
  const before = workOf(run.repo);
  await (await run.start()).until('review');
  const diff = readText(join(run.dir, '.pipeline/diff.patch'));
  expect(diff).toContain('src/cancel.js');
  expect(diff).not.toMatch(/private|half written|guide\.md/);

  await run.until('finished');
  expect(run.gh.pulls).toHaveLength(1);
  expect(run.repo.ask('log', '-p', 'main..@{u}')).not.toMatch(/private|half written|guide\.md/);
  expect(run.repo.ask('diff', '--name-only', 'main', '@{u}')).toContain('docs/decision-log.md');
  expect(workOf(run.repo)).toEqual(before);
});
