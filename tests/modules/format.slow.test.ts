import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listDir, readText } from '../../src/shared/files.ts';
import { runClient, writeStep } from '../support/real-client.ts';
import { installedHome } from '../support/scratch.ts';
import { formatting, NEAT, trust, UGLY } from './format-support.ts';

test.each([
  ['block', NEAT, 2],
  ['off', UGLY, 0],
])('in the real client, with mode %s, strut starts after an edit only to format', async (mode, expected, calls) => {
  const s = formatting(mode, await installedHome());
  await trust(s);
  const file_path = join(s.dir, 'a.json');
  const edit = { tool: 'Edit', input: { file_path, old_string: '2', new_string: ' 3' } };
  const { results } = await runClient({
    home: s.home,
    cwd: s.dir,
    script: (done) => [writeStep(file_path, UGLY), edit][done.length],
  });
  expect(results.map(({ isError }) => isError)).toEqual([false, false]);
  expect(readText(file_path)).toBe(expected.replace('2', calls ? '3' : ' 3'));
  expect((await s.person('log')).stdout.match(/PostToolUse (Write|Edit)/g) ?? []).toHaveLength(calls);
  expect(listDir(join(s.home, '.claude/strut/formatting'))).toEqual([]);
});
