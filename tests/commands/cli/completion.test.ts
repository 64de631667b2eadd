import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scene } from '../../support/scene.ts';
import { bundle, exec, put, scratchDir } from '../../support/scratch.ts';
import { hasTmux, openTerminal } from '../../support/terminal.ts';

const here = scene('ready');

async function offered(line: string, { home, dir } = here): Promise<string[]> {
  const [program, ...words] = line.split(' ');
  const { stdout } = await exec(process.execPath, [bundle(program), '__complete', '--', ...words], { home, cwd: dir });
  return stdout.match(/^[^\t\n]+/gm) ?? [];
}

test.each([
  ['strut expl', ['explain']],
  ['strut _', []],
  ['strut --v', ['--version']],
  ['strut help tasks cl', ['claim']],
  ['strut fleet k', []],
  ['strut verify lint te', ['test']],
  ['strut waive --for 1h remote', ['remote-tracking']],
  ['strut waive --for = 1h remote', ['remote-tracking']],
  ['strut waive branch --for ', []],
  ['strut tasks claim --session x ', ['T001', 'T002']],
  ['strut workflow start fea', ['feature']],
  ['strut-workflow new x --from=fea', ['--from=feature']],
  ['strut stats --decision wa', ['warn', 'waived']],
  ['strut restore a ', [':files']],
  ['strut explain --write ', [':files']],
  ['strut approve --help --n', ['--note']],
])('%j offers %j', async (line, words) => expect(await offered(line)).toEqual(words));

test("offers the running workflow's steps, and nothing where the policy is broken", async () => {
  const running = scene('ready');
  await running.strut('workflow', 'start', 'feature');
  expect(await offered('strut reject --to t', running)).toEqual(['tasks', 'tests']);
  running.repo.put({ '.strut.yml': 'gates: [' });
  expect(await offered('strut reject --re', running)).toEqual(['--reason']);
});

const SHELLS = {
  bash: { file: '.bashrc', args: [] },
  zsh: { file: '.zshrc', args: ['--no-globalrcs'] },
  fish: { file: '.config/fish/conf.d/strut.fish', args: [] },
};

describe.each(Object.entries(SHELLS))('in %s', (shell, { file, args }) => {
  test.skipIf(!hasTmux || spawnSync(shell, ['--version']).status !== 0)('Tab completes each kind of word', async () => {
    const home = put(scratchDir(), {
      [file]: `${(await here.person('completion', shell)).stdout}\necho loaded\n`,
      // Without this folder, fish starts to read every manual page in the background.
      '.local/share/fish/generated_completions/none': '',
    });
    const bin = scratchDir();
    for (const program of ['strut', 'strut-workflow']) symlinkSync(bundle(program), join(bin, program));
    const env = { PATH: `${bin}${delimiter}${process.env.PATH}` };

    const terminal = openTerminal([shell, '-i', ...args], { home, cwd: here.dir, env });
    onTestFinished(terminal.close);
    await terminal.expectToShow('loaded');
    for (const [typed, completed] of [
      ['strut expl', 'strut explain'],
      ['strut waive remote', 'strut waive remote-tracking'],
      ['strut init --dry', 'strut init --dry-run'],
      ['strut-workflow new x --from=fea', 'strut-workflow new x --from=feature'],
      ['strut restore READ', 'strut restore README.md'],
      ['strut tasks ', 'release'],
    ]) {
      terminal.press('C-u', typed, 'Tab', ...(typed.endsWith(' ') ? ['Tab'] : []));
      await terminal.expectToShow(completed);
    }
  });
});

test("offers the project's modules to `module test`", async () => {
  const own = scene('ready');
  await own.person('module', 'new', 'marks');
  expect(await offered('strut module test ', own)).toEqual(['marks']);
});
