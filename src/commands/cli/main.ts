import { CommanderError } from 'commander';
import { explainStoreError } from '../../project/store/store-errors.ts';
import { Workspace } from '../../project/workspace.ts';
import { callerFromProcess } from '../../shared/caller.ts';
import { errorCode, UserError } from '../../shared/errors.ts';
import { maskDetectedSecrets, maskSecrets } from '../../shared/secrets/mask.ts';
import type { AddCommand, CliContext } from './command.ts';
import { buildProgram } from './frame/build-program.ts';
import { colourVerdicts, wantsColour } from './frame/colour.ts';
import { commandKey } from './frame/command-tree.ts';

const shown = (stream: NodeJS.WriteStream, text: string, command?: string): string =>
  wantsColour(process.env, stream) ? colourVerdicts(text, command) : text;

/** Runs a command line. It exits 0 when done, 1 when refused or unmet, and 2 on bad usage or bad input. */
export async function main(name: string, description: string, addCommands: AddCommand): Promise<void> {
  // A reader such as `head` may leave early.
  process.stdout.on('error', (error) => errorCode(error) === 'EPIPE' && process.exit());
  let running: string | undefined;
  const cli: CliContext = {
    workspace: new Workspace(callerFromProcess(process)),
    print: (text) => void process.stdout.write(`${text}\n`),
    report: ({ json }, data, render) =>
      cli.print(json ? JSON.stringify(data, null, 2) : shown(process.stdout, render(data), running)),
    exitWith(code) {
      process.exitCode = code;
    },
  };
  const program = buildProgram(name, description, addCommands, cli).hook('preAction', (_, command) => {
    [running] = commandKey(command).split(' ');
  });
  try {
    await program.parseAsync(await safeArguments(process.argv.slice(2)), { from: 'user' });
  } catch (error) {
    await fail(error, cli);
  } finally {
    cli.workspace.store.close();
  }
}

/** An argument can end up in a branch, a file's name or a message. Only `explain` has a use for a secret. */
async function safeArguments(given: string[]): Promise<string[]> {
  if (given[0] === 'explain') return given;
  const safe = await Promise.all(given.map(maskDetectedSecrets));
  if (safe.join() !== given.join()) process.stderr.write('An argument held a secret, which strut has masked.\n');
  return safe;
}

async function fail(error: unknown, cli: CliContext): Promise<void> {
  if (error instanceof CommanderError && error.exitCode === 0) return;
  cli.exitWith(error instanceof UserError ? error.exitCode : 2);
  // Only a fault in strut itself earns a stack; the system's own errors name their cause and path.
  const isFault = error instanceof Error && !(error instanceof UserError) && !errorCode(error);
  const message = await maskSecrets((isFault && error.stack) || explainStoreError(error, cli.workspace.store.dir));
  if (process.argv.includes('--json')) cli.print(JSON.stringify({ error: message }, null, 2));
  if (!(error instanceof CommanderError)) process.stderr.write(`${shown(process.stderr, message)}\n`);
}
