import { CommanderError } from 'commander';
import { explainStoreError } from '../../project/store/store-errors.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller } from '../../shared/caller.ts';
import { errorCode, UserError } from '../../shared/errors.ts';
import { maskDetectedSecrets, maskSecrets } from '../../shared/secrets/mask.ts';
import type { CliContext, OutputStream, Terminal } from './command.ts';
import { buildProgram } from './frame/build-program.ts';
import { colourVerdicts, wantsColour } from './frame/colour.ts';
import { commandKey } from './frame/command-tree.ts';
import { PROGRAMS, type ProgramName } from './load-commands.ts';

/** Runs a command line, and gives its exit status: 0 when done, 1 when refused or unmet, 2 on bad usage or bad input. */
export async function runCli(name: ProgramName, args: string[], caller: Caller, terminal: Terminal): Promise<number> {
  let status = 0;
  let running: string | undefined;
  const shown = (stream: OutputStream, text: string, command?: string): string =>
    wantsColour(caller.env, stream) ? colourVerdicts(text, command) : text;
  const cli: CliContext = {
    workspace: new Workspace(caller),
    terminal,
    print: (text) => void terminal.stdout.write(`${text}\n`),
    report: ({ json }, data, render) =>
      cli.print(json ? JSON.stringify(data, null, 2) : shown(terminal.stdout, render(data), running)),
    exitWith(code) {
      status = code;
    },
  };
  const { description, load } = PROGRAMS[name];
  const program = buildProgram(name, description, await load(args[0]), cli).hook('preAction', (_, command) => {
    [running] = commandKey(command).split(' ');
  });
  try {
    await program.parseAsync(await withoutSecrets(args, terminal), { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    // Only a fault in strut itself earns a stack; the system's own errors name their cause and path.
    const isFault = error instanceof Error && !(error instanceof UserError) && !errorCode(error);
    const message = await maskSecrets((isFault && error.stack) || explainStoreError(error, cli.workspace.store.dir));
    if (args.includes('--json')) cli.print(JSON.stringify({ error: message }, null, 2));
    if (!(error instanceof CommanderError)) terminal.stderr.write(`${shown(terminal.stderr, message)}\n`);
    return error instanceof UserError ? error.exitCode : 2;
  } finally {
    cli.workspace.store.close();
  }
}

/** An argument can end up in a branch, a file's name or a message. Only `explain` has a use for a secret. */
async function withoutSecrets(args: string[], terminal: Terminal): Promise<string[]> {
  if (args[0] === 'explain') return args;
  const safe = await Promise.all(args.map(maskDetectedSecrets));
  if (safe.join() !== args.join()) terminal.stderr.write('An argument held a secret, which strut has masked.\n');
  return safe;
}
