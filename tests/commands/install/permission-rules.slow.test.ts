import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PERMISSION_RULES } from '../../../src/commands/install/permission-rules.ts';
import { Home } from '../../support/home.ts';
import { bashStep, runClient, writeStep } from '../../support/real-client.ts';
import { scratchDir } from '../../support/scratch.ts';
import { repo } from '../../support/worlds.ts';

const SETTINGS = '.claude/settings.json';
const permissionsOf = (home: Home) => JSON.parse(home.read(SETTINGS)).permissions;

function editJson(file: string, edit: (value) => void): void {
  const value = JSON.parse(readFileSync(file, 'utf8'));
  edit(value);
  writeFileSync(file, JSON.stringify(value));
}

test("an uninstall takes out only what the install added, and the person's choice to be asked stands", async () => {
  const theirs = { allow: ['Bash(strut status *)'], ask: ['Bash(strut tasks *)'] };
  const home = await new Home({ [SETTINGS]: JSON.stringify({ permissions: theirs }) }).installShared();
  expect(permissionsOf(home).allow).toEqual(PERMISSION_RULES.filter((rule) => rule !== theirs.ask[0]));

  editJson(home.settings, ({ permissions }) => permissions.allow.push('Bash(ls *)'));
  await home.installShared();
  await home.strut(['uninstall']);
  expect(permissionsOf(home)).toEqual({ ...theirs, allow: [...theirs.allow, 'Bash(ls *)'] });
});

test('an upgrade drops a rule that has been retired and adds a new one', async () => {
  const home = await new Home().installShared();
  const asInLastRelease = (rules: string[]) => rules.splice(0, 1, 'Bash(strut retired *)');
  editJson(home.settings, ({ permissions }) => asInLastRelease(permissions.allow));
  editJson(join(home.strutDir, 'install.json'), ({ before }) => asInLastRelease(before.rules));

  await home.installShared();
  expect(permissionsOf(home).allow).toEqual(PERMISSION_RULES);
  await home.strut(['uninstall']);
  expect(existsSync(home.settings)).toBe(false);
});

test("in its default mode, the client asks only about what may run the project's code", async () => {
  const home = await new Home().installShared();
  const cwd = repo(join(scratchDir(), 'shop')).branch('001-cart').dir;
  const unasked = [
    ...['status', 'log -n 1', 'tasks claim T001', 'spec new', 'verify --list', 'workflow list'].map((words) =>
      bashStep(`strut ${words}`),
    ),
    bashStep('strut-workflow list --json'),
    writeStep(join(cwd, '.pipeline/notes.json'), '{}\n'),
  ];
  const asked = [
    ...['strut verify', 'strut prove', 'strut explain ls', 'strut branch 002-x', 'strut-workflow start feature'].map(
      bashStep,
    ),
    bashStep('strut status && strut verify test'),
    writeStep(join(cwd, 'docs/notes.md'), 'Notes\n'),
  ];
  const script = [...unasked, ...asked];
  const { results, stdout } = await runClient({ home: home.dir, cwd, script, args: ['--permission-mode', 'default'] });

  expect(results.slice(0, unasked.length).filter(({ isError }) => isError)).toEqual([]);
  const denied = JSON.parse(stdout).permission_denials.map(({ tool_input }) => tool_input);
  expect(denied).toMatchObject(asked.map((step) => 'input' in step && step.input));
});
