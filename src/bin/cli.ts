// Connects the command line to this process, for both `strut` and `strut-workflow`.
import type { Terminal } from '../commands/cli/command.ts';
import type { ProgramName } from '../commands/cli/load-commands.ts';
import { runCli } from '../commands/cli/main.ts';
import { callerFromProcess } from '../shared/caller.ts';
import { errorCode } from '../shared/errors.ts';

const terminal: Terminal = {
  stdout: process.stdout,
  // Node creates this stream on first use, which takes time, and most commands never write to it.
  get stderr() {
    return process.stderr;
  },
  readInput: async () => (await import('node:stream/consumers')).text(process.stdin),
  async *inputLines() {
    yield* (await import('node:readline')).createInterface({ input: process.stdin });
  },
  catchInterrupt() {
    const interrupt = new AbortController();
    // Not `once`: a library that finds itself the last listener raises the signal again, before any cleaning up.
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupt.abort());
    return interrupt.signal;
  },
};

/** The hook starts this, for the commands of one Bash call in the client's sandbox. */
async function serveSandbox(): Promise<void> {
  const outside = await import('../hook/sandbox/outside.ts');
  const plan = JSON.parse(await terminal.readInput());
  await outside.serveSandbox(plan, process.env, runCli, () => process.stdout.write('listening\n'));
  process.exit();
}

export async function main(name: ProgramName): Promise<void> {
  if (process.argv[2] === '--serve-sandbox') return serveSandbox();
  // A reader such as `head` may close the pipe before the output ends.
  process.stdout.on('error', (error) => errorCode(error) === 'EPIPE' && process.exit());
  process.exitCode = await runCli(name, process.argv.slice(2), callerFromProcess(process), terminal);
}
