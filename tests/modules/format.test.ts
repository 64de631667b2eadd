import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listDir, readText } from '../../src/shared/files.ts';
import { ROOT } from '../support/environment.ts';
import { runClient, writeStep } from '../support/real-client.ts';
import { type Scene, scene } from '../support/scene.ts';
import { installedHome } from '../support/scratch.ts';
import { repo } from '../support/worlds.ts';
import { policy } from '../workflow/checks/checking.ts';

const UGLY = '{"a":1,\n\n"b":[ 2 ]}';
const NEAT = '{\n\t"a": 1,\n\n\t"b": [2]\n}\n';

function formatting(mode: string, home?: string) {
  const files = {
    'biome.json': '{}',
    '.gitignore': 'node_modules\ndist/\n.env\n',
    ...policy({ gates: { format: mode } }),
  };
  return scene((dir) => repo(dir, files).link('node_modules', join(ROOT, 'node_modules')), home);
}

const trust = (s: Scene) => s.person('trust');

test.each([
  ['formats a file with an awkward name', 'block', true, "data/-it's $(a).json", NEAT],
  ['leaves an ignored file', 'block', true, 'dist/a.json', UGLY],
  ['leaves a file that has no formatter', 'block', true, 'a.txt', UGLY],
  ['runs nothing in a project that is not trusted', 'block', false, 'a.json', UGLY],
  ['does nothing when off', 'off', true, 'a.json', UGLY],
])('%s', async (_, mode, trusted, path, expected) => {
  const s = formatting(mode);
  if (trusted) await trust(s);
  await s.write(path, UGLY);
  await s.fire('PostToolUse', { tool_name: 'Write', tool_input: { file_path: join(s.dir, path), content: UGLY } });
  expect(readText(join(s.dir, path))).toBe(expected);
});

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
