import type { Command } from 'commander';
import { describe, expect, test } from 'vitest';
import { version } from '../../../../package.json';
import { fullCommandName } from '../../../../src/commands/cli/frame/command-tree.ts';
import { formatExamples } from '../../../../src/commands/cli/frame/examples.ts';
import { cli } from '../../../support/cli.ts';
import { PROGRAMS, programNamed, reachedBy } from '../../../support/parsers.ts';
import { bundle, exec, scratchDir } from '../../../support/scratch.ts';
import { secrets } from '../../../support/secrets.ts';

const home = scratchDir();

const visibleUnder = (command: Command): Command[] => [
  command,
  ...command
    .createHelp()
    .visibleCommands(command)
    .filter((sub) => sub.name() !== 'help')
    .flatMap(visibleUnder),
];

const run = (line: string) => {
  const [program, ...args] = line.split(' ');
  return cli(args, { home }, program);
};

describe('examples', () => {
  const commands = Object.keys(PROGRAMS).flatMap((name) => visibleUnder(programNamed(name)));

  test.each(commands.map((command) => [fullCommandName(command), command]))('of %s parse', async (name, command) => {
    const lines = formatExamples(command);
    expect(lines, 'add some to src/commands/cli/frame/examples.ts').not.toEqual([]);
    for (const line of lines) expect(`${await reachedBy(line)} `).toMatch(new RegExp(`^${name} `));
  });

  test('one with an option that does not exist would fail', () =>
    expect(reachedBy('strut status --jsno')).rejects.toThrow('unknown option'));

  test.each([
    ['strut --help', '\n  strut status '],
    ['strut help tasks', '\n  strut tasks claim T003 '],
    ['strut workflow start -h', '\n  strut workflow start feature '],
    ['strut-workflow start --help', '\n  strut-workflow start feature '],
  ])('end `%s`', async (line, example) => {
    const { code, stdout } = await run(line);
    expect([code, stdout.split('\nExamples:')[1]]).toEqual([0, expect.stringContaining(example)]);
  });
});

test('every command of strut is in a group, and setting up comes first', () => {
  const help = programNamed('strut').helpInformation();
  expect(help, 'add it to src/commands/cli/frame/help-groups.ts').not.toContain('Commands:');
  expect(help).toMatch(/display help for command\n\nSet up:\n {2}install /);
});

test.each(['strut --version', 'strut -V', 'strut-workflow --version'])('%s, from the built program', async (line) => {
  const [program, flag] = line.split(' ');
  expect(await exec(process.execPath, [bundle(program), flag], { home })).toEqual({
    code: 0,
    stdout: `${version}\n`,
    stderr: '',
  });
});

test.each([
  ['strut statsu', '`status`'],
  ['strut status --jsno', '`--json`?\nSee `strut status --help`.'],
  ['strut tasks clam T1', '`claim`'],
  ['strut-workflow strat', '`start`'],
  ['strut verify tset', '`test`'],
  ['strut completion zhs', '`zsh`'],
  ['strut claim T1', '`strut tasks claim` or `strut fleet claim`'],
  ['strut next', '`strut tasks next` or `strut workflow next`'],
  ['strut version', '`strut --version`'],
  ['strut-workflow approve', '`strut approve`'],
  ['strut help explian', '`explain`'],
])('`%s` is told of %j', async (line, meant) => {
  const { code, stdout, stderr } = await run(line);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr.slice(stderr.indexOf('Did you mean'))).toContain(meant);
});

test('a usage error echoes no secret and no control character', async () => {
  const { stderr } = await run(`strut status --x=${secrets.github_token}\x1b[2J`);
  expect(stderr).toContain('unknown option');
  expect(stderr).not.toContain(secrets.github_token);
  expect(stderr).not.toContain('\x1b');
});
