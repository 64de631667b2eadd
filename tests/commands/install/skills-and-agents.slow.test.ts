import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkoutOf, Home } from '../../support/home.ts';
import { put } from '../../support/scratch.ts';

const SKILL = '.claude/skills/run-strut/SKILL.md';
const AGENT = '.claude/agents/strut-implementer.md';
const has = (home: Home, path: string) => existsSync(join(home.dir, path));

/** The program of a release with these files under plugin/. */
const release = (files: Record<string, string>): string => {
  const dir = checkoutOf('dist', 'workflows', 'src/commands/install/shell');
  put(join(dir, 'plugin'), files);
  return join(dir, 'dist/strut.js');
};

test('--check notices a missing one, an install repairs it, and an uninstall leaves nothing', async () => {
  const home = await new Home().install();
  rmSync(join(home.dir, AGENT));
  const { code, stdout, stderr } = await home.strut(['install', '--check']);
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining('agents/strut-implementer.md')]);
  await home.install();
  expect([has(home, SKILL), has(home, AGENT)]).toEqual([true, true]);

  rmSync(join(home.strutDir, 'plugin-files.json'));
  await home.strut(['uninstall', '--purge']);
  expect(readdirSync(join(home.dir, '.claude'))).toEqual([]);
});

test("the person's own, and their links, outlive an install and an uninstall", async () => {
  const home = new Home({ [SKILL]: 'mine', '.claude/agents/other.md': 'other' });
  symlinkSync('nowhere', join(home.dir, AGENT));
  const { stdout } = await home.strut(['install']);
  expect(stdout).toMatch(/skills\/run-strut is your own/);
  expect(stdout).toMatch(/strut-implementer.md is your own/);
  expect((await home.strut(['install', '--check'])).code).toBe(0);

  await home.strut(['uninstall']);
  expect(home.read(SKILL)).toBe('mine');
  expect(lstatSync(join(home.dir, AGENT)).isSymbolicLink()).toBe(true);
  expect(readdirSync(join(home.dir, '.claude/agents'))).toEqual(['other.md', 'strut-implementer.md']);
});

test('an upgrade replaces and drops what strut wrote, and keeps what the person edited', async () => {
  const kept = ['agents/same.md', 'agents/edited.md', 'skills/s/SKILL.md'];
  const dropped = ['agents/dropped.md', 'skills/s/old/notes.md'];
  const all = (paths: string[], text: string) => Object.fromEntries(paths.map((path) => [path, text]));
  const home = await new Home().install({}, release(all([...kept, ...dropped], 'one')));
  put(home.dir, { '.claude/agents/edited.md': 'mine' });

  const { stdout } = await home.strut(['install'], {}, release(all(kept, 'two')));
  expect(stdout).toContain('edited.md has your edits');
  expect(kept.map((path) => home.read(`.claude/${path}`))).toEqual(['two', 'mine', 'two']);
  expect([has(home, '.claude/agents/dropped.md'), has(home, '.claude/skills/s/old')]).toEqual([false, false]);

  expect((await home.strut(['uninstall'])).stdout).toMatch(/Kept .*edited.md/);
  expect(kept.map((path) => has(home, `.claude/${path}`))).toEqual([false, true, false]);
});

test('a linked agents folder is used and kept, and a file in the way is named', async () => {
  const home = new Home({ '.claude/skills': 'a file' });
  mkdirSync(join(home.dir, 'dotfiles'));
  symlinkSync('../dotfiles', join(home.dir, '.claude/agents'));
  expect(await home.strut(['install'])).toMatchObject({ code: 0, stdout: expect.stringContaining('not be written') });
  expect(has(home, 'dotfiles/strut-implementer.md')).toBe(true);
  await home.strut(['uninstall']);
  expect(readdirSync(join(home.dir, '.claude/agents'))).toEqual([]);
});
