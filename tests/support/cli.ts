import type { ProgramName } from '../../src/commands/cli/load-commands.ts';
import { runCli } from '../../src/commands/cli/main.ts';
import { bareEnv } from './environment.ts';
import type { Exit, Launch } from './programs.ts';

/** Runs the command line in this process, in a bare environment. `runStrut` runs the built program instead. */
export async function cli(
  args: string[],
  { home, cwd = home, env, input = '' }: Launch,
  name: ProgramName = 'strut',
): Promise<Exit> {
  const output = { stdout: '', stderr: '' };
  const streamOf = (key: keyof typeof output) => ({
    write(text: string) {
      output[key] += text;
    },
  });
  const terminal = {
    stdout: streamOf('stdout'),
    stderr: streamOf('stderr'),
    readInput: async () => input,
    async *inputLines() {
      yield* input.split('\n').filter(Boolean);
    },
    catchInterrupt: () => new AbortController().signal,
  };
  return { code: await runCli(name, args, { cwd, env: { ...bareEnv(home), ...env } }, terminal), ...output };
}
