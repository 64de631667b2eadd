import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { styled } from '../../../src/commands/cli/frame/colour.ts';
import { runCliAsHuman } from '../../../src/hook/typed-command.ts';
import { shellJoin } from '../../../src/shared/text.ts';
import { bareEnv } from '../../support/environment.ts';
import { scene } from '../../support/scene.ts';
import { bundle, runStrut } from '../../support/scratch.ts';
import { hasTmux, openTerminal } from '../../support/terminal.ts';

const here = scene('main');
const FORCED = { FORCE_COLOR: '1' };

async function output(args: string[], env = {}, { home, dir } = here): Promise<string> {
  const { stdout, stderr } = await runStrut(args, { home, cwd: dir, env });
  return stdout + stderr;
}

test.each<[string[], string]>([
  [['explain', '--write', 'src/new.js'], styled('bad', 'refuses')],
  [['explain', 'ls'], styled('good', 'Passes.')],
  [['status'], styled('bad', 'refused')],
  [['log', '--verify'], styled('good', 'intact')],
  [['log'], styled('bad', 'deny')],
  [['workflow', 'validate'], styled('good', 'valid')],
  [['--help'], styled('bold', 'Examples:')],
  [['statsu'], styled('bad', 'error:')],
])('%j gains colour and nothing else', async (args, word) => {
  await here.askWrite('src/new.js');
  const [plain, forced] = [await output(args), await output(args, FORCED)];
  expect(forced).toContain(word);
  expect(stripVTControlCharacters(forced)).toBe(plain);
});

test('a check that fails and a step that is due are marked', async () => {
  const ready = scene('ready');
  expect(await output(['workflow', 'start', 'feature'], FORCED, ready)).toContain(styled('warn', '[>]'));
  expect(await output(['verify', 'test'], FORCED, ready)).toContain(styled('bad', 'failed'));
});

test('the doctor marks each check', async () => {
  const text = await output(['doctor'], FORCED, scene('main'));
  for (const mark of [styled('good', 'ok'), styled('bad', 'FAIL')]) expect(text).toContain(mark);
});

test.each([[['status', '--json']], [['statsu', '--json']], [['completion', 'bash']]])(
  'the standard output of %j never has any',
  async (args) => {
    const { stdout } = await runStrut(args, {
      ...here,
      cwd: here.dir,
      env: FORCED,
    });
    expect(stdout).toMatch(/\w/);
    expect(stdout).not.toMatch(/\\u001b|\p{Cc}\[\d+m/u);
  },
);

test("nor has the reply to a person's command in the chat", async () => {
  const { output } = await runCliAsHuman(['waive'], { cwd: here.dir, env: { ...bareEnv(here.home), ...FORCED } });
  expect(output).toMatch(/^error: /);
});

test.skipIf(!hasTmux).each([
  ['', true],
  ['NO_COLOR=1', false],
  ['NO_COLOR=', true],
  ['TERM=dumb', false],
  ['FORCE_COLOR=0', false],
  ['TERM=dumb FORCE_COLOR=1', true],
  ['NO_COLOR=1 FORCE_COLOR=1', false],
])('in a terminal, with %j: %s', async (variables, isColoured) => {
  const line = `${variables} ${shellJoin(process.execPath, bundle('strut'))} explain ls; cat`;
  const terminal = openTerminal(['sh', '-c', line], { home: here.home, cwd: here.dir });
  onTestFinished(terminal.close);
  await terminal.expectToShow('Passes.');
  expect(terminal.screenWithColour().includes('\x1b[32m')).toBe(isColoured);
});
