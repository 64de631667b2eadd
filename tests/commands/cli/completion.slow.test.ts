import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, onTestFinished, test } from 'vitest';
import { scene } from '../../support/scene.ts';
import { bundle, put, scratchDir } from '../../support/scratch.ts';
import { hasTmux, openTerminal } from '../../support/terminal.ts';

const here = scene('ready');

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
