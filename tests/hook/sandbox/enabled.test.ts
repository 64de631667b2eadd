import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isSandboxOn } from '../../../src/hook/sandbox/enabled.ts';
import { put, scratchDir } from '../../support/scratch.ts';

const [ON, OFF] = [true, false].map((enabled) => JSON.stringify({ sandbox: { enabled } }));
const USER = 'home/.claude/settings.json';
const PROJECT = 'shop/.claude/settings.json';
const LOCAL = 'shop/.claude/settings.local.json';

test.each<[string, Record<string, string>, boolean]>([
  ['no settings', {}, false],
  ["the user's, saved with a BOM", { [USER]: `\uFEFF${ON}` }, true],
  ["the project's over the user's", { [USER]: ON, [PROJECT]: OFF }, false],
  ["local ones over the project's", { [PROJECT]: OFF, [LOCAL]: ON }, true],
  ['managed ones over all', { [LOCAL]: OFF, 'managed/managed-settings.d/10.json': ON }, true],
  ['a level that only tunes the sandbox', { [USER]: ON, [LOCAL]: '{"sandbox":{"excludedCommands":[]}}' }, true],
  ['a broken file, and an empty placeholder', { [USER]: ON, [PROJECT]: '{', [LOCAL]: '' }, true],
])('%s', (_, files, expected) => {
  const dir = put(scratchDir(), files);
  expect(isSandboxOn(join(dir, 'shop'), { HOME: join(dir, 'home') }, join(dir, 'managed'))).toBe(expected);
});
