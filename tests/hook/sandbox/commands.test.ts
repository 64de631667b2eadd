import { expect, test } from 'vitest';
import { UNKNOWN } from '../../../src/effects/program-call.ts';
import { matchesSeen, needsOutside } from '../../../src/hook/sandbox/commands.ts';

const words = (line: string) => line.replaceAll('?', UNKNOWN).split(' ');

test.each([
  ['verify test', 'verify test', true],
  ['verify test', 'verify', false],
  ['verify', 'verify test', false],
  ['restore ?', 'restore a.js b.js', true],
  ['branch fix/? --json', 'branch fix/total --json', true],
  ['branch fix/? --json', 'branch main --json', false],
  ['branch fix/? --json', 'branch fix/total', false],
  ['spec use a?b?b', 'spec use ab', false],
])('having seen `%s`, `%s` is served: %s', (seen, asked, expected) => {
  expect(matchesSeen(words(seen), words(asked))).toBe(expected);
});

test.each([
  'approve',
  'trust',
  'workflow reset',
  'install',
  'loop',
  'module test',
  'explain ls',
  'git-hook pre-push',
  '?',
])('`%s` never leaves the sandbox', (line) => expect(needsOutside(words(line))).toBe(false));
