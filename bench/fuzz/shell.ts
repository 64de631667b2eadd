// The generated commands are only analysed. Bash gets them with `-n`, which checks syntax and runs nothing.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { effectsOf } from '../../src/effects/effects-of.ts';
import { BadInput } from '../../src/shared/errors.ts';
import { caseLines, readCase } from '../../tests/support/cases.ts';
import { bareEnv } from '../../tests/support/environment.ts';
import { worlds } from '../../tests/support/worlds.ts';
import { assertGatesRun } from './gates.ts';
import { SHELL_GRAMMAR, SHELL_PIECES } from './shell-grammar.ts';
import { assertThat, resultOrRefusal, type Target } from './target.ts';

export function shell(scratch: string): Target {
  const cwd = worlds.ready(join(scratch, 'shop')).dir;
  const env = bareEnv(join(scratch, 'home'));
  const marker = join(cwd, 'src/marker.js');
  const samples = caseLines().flatMap(({ line }) => {
    const { bash, input } = readCase(line, cwd, join(scratch, 'home'));
    return bash ?? (input as { command?: string } | undefined)?.command ?? [];
  });

  const read = (command: string, dialect: 'bash' | 'powershell' = 'bash') =>
    resultOrRefusal(() => effectsOf({ type: 'shell', dialect, command }, { cwd, env, worktreeAt: () => undefined }));

  function bashParses(input: string): boolean {
    const { status, stderr } = spawnSync('bash', ['-n'], { input, env, cwd: scratch, timeout: 5000 });
    return status === 0 && !stderr.length && !input.includes('\0');
  }

  return {
    make(random) {
      const text = random.oneIn(3) ? random.pick(samples) : random.expand(SHELL_GRAMMAR, '‹list›', 3 + random.below(6));
      if (samples.includes(text)) return random.mutate(text, random.oneIn(2) ? SHELL_PIECES : samples);
      return random.oneIn(3) ? random.mutate(text, SHELL_PIECES) : text;
    },

    async check(input, random) {
      if (random.oneIn(4)) await read(input, 'powershell');
      const write = `echo x > ${marker}`;
      const command = random.pick([`${input}\n\n${write}`, `${input}\n\n${write}`, `${write}\n${input}`]);
      const effects = await read(command);
      if (effects instanceof BadInput) {
        assertThat(effects.message.includes('limit'), 'a refusal names no limit', effects.message);
        return false;
      }
      const isSeen = effects.some(({ kind, path }) => kind === 'write' && path === marker);
      // On some invalid `for ((` loops, bash stops parsing without an error. A trailing `)` that it accepts reveals that.
      const isValid = () => bashParses(input) && bashParses(command) && !bashParses(`${command}\n\n)`);
      assertThat(isSeen || !isValid(), 'a plain write beside a valid script is missed');
      if (random.oneIn(50) && !command.includes('\0')) await assertGatesRun(command, { cwd, env });
      return true;
    },
  };
}
