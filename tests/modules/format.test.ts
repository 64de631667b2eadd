import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText } from '../../src/shared/files.ts';
import { formatting, NEAT, trust, UGLY } from './format-support.ts';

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
