// Compares the README and the manual with the code. docs.slow.test.ts runs the commands that they show.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { builtInGates } from '../modules/index.ts';
import { commandsOf, MANUAL, proseOf, textOf } from './manual.ts';
import { ROOT } from './support/environment.ts';
import { programNamed, reachedBy } from './support/parsers.ts';

/** The anchors that GitHub makes of a page's headings. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...MANUAL])('%s', (page) => {
  test('names only commands and options that exist', async () => {
    const named = new Set(
      [...proseOf(page).matchAll(/`(strut(?:-workflow)? [^`]+)`/g)].map(([, line]) => line.split(' && ')[0]),
    );
    const errors = await Promise.all(
      [...named].map((line) => reachedBy(line).catch(({ message }) => `${line}: ${message}`)),
    );
    expect(errors.filter((error) => /unknown (command|option)|too many arguments/i.test(error))).toEqual([]);
  });

  test('has no broken link or anchor', () => {
    const broken = [...proseOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test("the README's second command is the one with which CI runs this suite", () => {
  const [, check] = commandsOf('README.md');
  expect(textOf('.ci/run').split('\n')).toContain(check.replace(/ *#.*/, ''));
});

test('the page on the command line lists every command', () => {
  const names = programNamed('strut')
    .commands.map((command) => command.name())
    .filter((name) => !name.startsWith('_'));
  expect(names.filter((name) => !new RegExp(`\`(strut )?${name}[\` ]`).test(textOf('docs/cli.md')))).toEqual([]);
});

test('docs/gates.md has a section for each gate that can refuse, in the order of modules/index.ts', () => {
  const sections = [...proseOf('docs/gates.md').matchAll(/^### `(.+)`$/gm)].map(([, id]) => id);
  expect(sections).toEqual(builtInGates.filter(({ check }) => check).map(({ id }) => id));
});
