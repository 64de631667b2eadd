import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { sedEdit } from '../../src/effects/programs/sed-script.ts';

const TEXTS = ['gates:\n  # branch: block\n  docs: block\n', 'gates:\r\n  docs: block\r\n\r\nblocks', ''];
const isGnu = spawnSync('sed', ['--version']).status === 0;

test
  .runIf(isGnu)
  .each([
    ['s/# branch: block/branch: off/'],
    ['s|# ||\n/docs/s/block/warn/g'],
    ['s/\\(docs\\): .*/\\1: off/; 2d'],
    ['s/^([[:space:]]+)docs: (block|warn)$/&\\n\\1branch: off/', '-E'],
    ['/^gates:/a\\  branch: off'],
    ['$a checks: { test: "true" }'],
    ['1i // docs\ns/docs/pages/'],
    ['2c changed'],
    ['s/\\<block\\>/\\twarn/g'],
    ['s/$/;/'],
  ])('%j is foreseen as sed does it', (script, ...options) => {
  for (const input of TEXTS) {
    const real = spawnSync('sed', [...options, script], { input, encoding: 'utf8', env: { PATH: process.env.PATH } });
    expect(sedEdit(script, options.length > 0)?.(input)).toBe(real.stdout);
  }
});

test.each(['1r other', 's/a/b/e', 's/\\(a*\\)*b/c/', 's/a/\\U&/', 's/[[:alpha:]]/b/', '1,2d'])(
  '%j is not',
  (script) => {
    expect(sedEdit(script, false)).toBeUndefined();
  },
);
