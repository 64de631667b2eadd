import { stripVTControlCharacters } from 'node:util';
import { describe, expect, test } from 'vitest';
import { plain, styled } from '../../../../src/commands/cli/frame/colour.ts';
import { runCliAsHuman } from '../../../../src/hook/typed-command.ts';
import { cli } from '../../../support/cli.ts';
import { bareEnv } from '../../../support/environment.ts';
import { scene } from '../../../support/scene.ts';

const here = scene('main');
const FORCED = { FORCE_COLOR: '1' };

async function output(args: string[], env = {}, { home, dir } = here): Promise<string> {
  const { stdout, stderr } = await cli(args, { home, cwd: dir, env });
  return stdout + stderr;
}

test.each<[string[], string]>([
  [['explain', '--write', 'src/new.js'], styled('bad', 'refuses')],
  [['explain', 'ls'], styled('good', 'Passes.')],
  [['status'], styled('bad', 'refused')],
  [['log', '--verify'], styled('good', 'intact')],
  [['log'], styled('bad', 'deny')],
  [['workflow', 'validate'], styled('good', 'valid')],
  [['log', '--all'], styled('bad', 'deny')],
  [['--help'], styled('bold', 'Examples:')],
  [['statsu'], styled('bad', 'error:')],
])('%j gains colour and nothing else', async (args, word) => {
  await here.askWrite('src/new.js');
  const [uncoloured, forced] = [await output(args), await output(args, FORCED)];
  expect(forced).toContain(word);
  expect(stripVTControlCharacters(forced)).toBe(uncoloured);
});

test('a check that fails and a step that is due are marked', async () => {
  const ready = scene('ready');
  ready.repo.put({ '.strut.yml': 'checks: { test: "false" }' });
  await ready.person('trust');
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
    const { stdout } = await cli(args, {
      ...here,
      cwd: here.dir,
      env: FORCED,
    });
    expect(stdout).toMatch(/\w/);
    expect(stdout).not.toMatch(/\\u001b|\p{Cc}\[\d+m/u);
  },
);

test('nor has the reply to a human-only command in the chat', async () => {
  const { output } = await runCliAsHuman(['reject'], { cwd: here.dir, env: { ...bareEnv(here.home), ...FORCED } });
  expect(output).toMatch(/^error: /);
});

test('padding stays outside the colour, and counts only what is visible', () => {
  expect(styled('good', 'ok', 4)).toBe('\x1b[32mok\x1b[39m  ');
  expect(plain('good', 'ok', 4)).toBe('ok  ');
});

describe("a user's text", () => {
  async function statusWith(description: string): Promise<string> {
    const own = scene('ready');
    own.repo.put({ 'workflows/mine.yml': JSON.stringify({ name: 'mine', steps: [{ id: 'plan', description }] }) });
    await own.person('workflow', 'start', 'mine');
    return output(['workflow', 'status'], FORCED, own);
  }

  test('is not coloured where it reads like a verdict', async () => {
    const description = 'Next: it is valid.\n  [x] done';
    const text = await statusWith(description);
    expect(text).toContain(styled('warn', '[>]'));
    expect(text).toContain(`\n${description}\n`);
  });

  test('cannot inject an escape sequence', async () => {
    const text = await statusWith('a\x1b[32mb\x9b2J');
    expect(text).toContain('a\\u001b[32mb\\u009b2J');
    expect(text).not.toMatch(/[^\P{Cc}\n]/u);
  });
});
