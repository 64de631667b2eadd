import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ROOT } from './support/environment.ts';
import { checkoutOf, pathWith } from './support/home.ts';
import { programNamed, reachedBy } from './support/parsers.ts';
import { scene } from './support/scene.ts';
import { exec, installedHome, scratchDir } from './support/scratch.ts';

const MANUAL = readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`);
const FENCE = /^```(\w*)\n(.*?)^```/gms;

const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');
const proseOf = (page) => textOf(page).replace(FENCE, '');
const blocksOf = (page) => [...textOf(page).matchAll(FENCE)].map(([, language, text]) => ({ language, text }));
const commandsOf = (page) =>
  blocksOf(page).flatMap(({ language, text }) => (language === 'sh' ? text.trim().split('\n') : []));

describe.concurrent.each(MANUAL.filter((page) => commandsOf(page).length))('%s', (page) => {
  test('its commands run, in order, beside the files that it shows', async () => {
    const { home, dir, repo } = scene('main', await installedHome());
    const tools = await pathWith('git', 'node', 'npm', 'bash', 'sh');
    const launch = { home, cwd: dir, env: { PATH: `${home}/.local/bin:${tools}` } };
    for (const { language, text } of blocksOf(page)) {
      const [, file] = /^# (\S+\.yml)\n/.exec(text) ?? [];
      if (file) {
        repo.put({ [file]: text });
        const check = file.startsWith('workflows/') ? `strut-workflow validate ${file}` : 'strut module list';
        expect(await exec('/bin/sh', ['-c', check], launch), file).toMatchObject({ code: 0, stderr: '' });
      }
      for (const line of language === 'sh' ? text.trim().split('\n') : []) {
        const { code, stdout, stderr } = await exec('/bin/sh', ['-c', line], launch);
        expect(code, `${line}\n${stdout}${stderr}`).toBe(Number(/# exits (\d)/.exec(line)?.[1] ?? 0));
      }
    }
  });
});

test("the README's first command installs and runs strut, and its second is this suite", async () => {
  const [install, check] = commandsOf('README.md');
  const clone = checkoutOf(
    ...readdirSync(ROOT).filter((name) => !/^(\.git|node_modules|dist|generated|tests)$/.test(name)),
  );
  const { code, stdout, stderr } = await exec('/bin/sh', ['-c', install], { home: scratchDir(), cwd: clone });
  expect(code, stderr).toBe(0);
  expect(stdout).toContain('report.md');
  expect(textOf('.ci/run').split('\n')).toContain(check.replace(/ *#.*/, ''));
});

describe.each(['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...MANUAL])('%s', (page) => {
  test('names only commands and options that exist', async () => {
    const named = [...proseOf(page).matchAll(/`(strut(?:-workflow)? [^`]+)`/g)].map(([, line]) => line);
    const faults = await Promise.all(
      named.map((line) => reachedBy(line).catch(({ message }) => `${line}: ${message}`)),
    );
    expect(faults.filter((fault) => /unknown (command|option)|too many arguments/i.test(fault))).toEqual([]);
  });

  test('has no broken link', () => {
    const anchorsOf = (target) =>
      [...proseOf(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
        title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = [...proseOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test('the page on the command line lists every command', () => {
  const names = programNamed('strut')
    .commands.map((command) => command.name())
    .filter((name) => !name.startsWith('_'));
  expect(names.filter((name) => !new RegExp(`\`(strut )?${name}[\` ]`).test(textOf('docs/cli.md')))).toEqual([]);
});
