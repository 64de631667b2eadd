// The commands made here are only read. Bash sees them under `-n`, which runs nothing.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { effectsOf } from '../../src/effects/effects-of.ts';
import { BadInput } from '../../src/shared/errors.ts';
import { caseLines, readCase } from '../../tests/support/cases.ts';
import { bareEnv } from '../../tests/support/environment.ts';
import { worlds } from '../../tests/support/worlds.ts';
import { demandSoundGates } from './gates.ts';
import { SHELL_GRAMMAR, SHELL_PIECES } from './shell-grammar.ts';
import { attempt, demand, type Target } from './target.ts';

export function shell(scratch: string): Target {
  const cwd = worlds.ready(join(scratch, 'shop')).dir;
  const env = bareEnv(join(scratch, 'home'));
  const marker = join(cwd, 'src/marker.js');
  const samples = caseLines().flatMap(({ line }) => {
    const { bash, input } = readCase(line, cwd, join(scratch, 'home'));
    return bash ?? (input as { command?: string } | undefined)?.command ?? [];
  });

  const read = (command: string, dialect: 'bash' | 'powershell' = 'bash') =>
    attempt(() => effectsOf({ type: 'shell', dialect, command }, { cwd, env, worktreeAt: () => undefined }));

  function bashParses(input: string): boolean {
    const { status, stderr } = spawnSync('bash', ['-n'], { input, env, cwd: scratch, timeout: 5000 });
    return status === 0 && !stderr.length && !input.includes('\0');
  }

  return {
    make(dice) {
      const text = dice.oneIn(3) ? dice.pick(samples) : dice.expand(SHELL_GRAMMAR, '‹list›', 3 + dice.below(6));
      if (samples.includes(text)) return dice.mutate(text, dice.oneIn(2) ? SHELL_PIECES : samples);
      return dice.oneIn(3) ? dice.mutate(text, SHELL_PIECES) : text;
    },

    async check(input, dice) {
      if (dice.oneIn(4)) await read(input, 'powershell');
      const write = `echo x > ${marker}`;
      const command = dice.pick([`${input}\n\n${write}`, `${input}\n\n${write}`, `${write}\n${input}`]);
      const effects = await read(command);
      if (effects instanceof BadInput) {
        demand(effects.message.includes('limit'), 'a refusal names no limit', effects.message);
        return false;
      }
      const isSeen = effects.some(({ kind, path }) => kind === 'write' && path === marker);
      // Bash gives up in silence on some faulty `for ((`, and then misses a stray bracket too.
      const isValid = () => bashParses(input) && bashParses(command) && !bashParses(`${command}\n\n)`);
      demand(isSeen || !isValid(), 'a plain write beside a valid script is missed');
      if (dice.oneIn(50) && !command.includes('\0')) await demandSoundGates(command, { cwd, env });
      return true;
    },
  };
}
