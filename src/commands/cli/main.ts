import { CommanderError } from 'commander';
import { explainStoreError } from '../../project/store/store-errors.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { errorCode, UserError } from '../../shared/errors.ts';
import { maskDetectedSecrets, maskSecrets } from '../../shared/secrets/mask.ts';
import type { CliContext, OutputStream, Terminal } from './command.ts';
import { buildProgram } from './frame/build-program.ts';
import { type Paint, renderSafely, wantsColour } from './frame/colour.ts';
import { UsageError } from './frame/usage.ts';
import { PROGRAMS, type ProgramName } from './load-commands.ts';

/** Runs a command line, and gives its exit status: 0 when done, 1 when refused or unmet, 2 on bad usage or bad input. */
export async function runCli(name: ProgramName, args: string[], caller: Caller, terminal: Terminal): Promise<number> {
  let status = 0;
  let wantsJson = false;
  const write = (stream: OutputStream, render: (paint: Paint) => string) =>
    void stream.write(`${renderSafely(render, wantsColour(caller.env, stream))}\n`);
  const cli: CliContext = {
    workspace: new Workspace(caller),
    terminal,
    print: (text) => void terminal.stdout.write(`${renderSafely(() => text)}\n`),
    report: (data, render) =>
      wantsJson ? cli.print(JSON.stringify(data, null, 2)) : write(terminal.stdout, (paint) => render(data, paint)),
    exitWith(code) {
      status = code;
    },
  };
  const { description, load } = PROGRAMS[name];
  try {
    if (caller.env[CLIENT_ENV.inSandbox] && !caller.sandbox) {
      const { runOutside } = await import('../../hook/sandbox/inside.ts');
      const served = await runOutside({ program: name, args, cwd: caller.cwd, env: caller.env }, terminal);
      if (served !== undefined) return served;
    }
    const program = buildProgram(name, description, await load(args[0]), cli).hook('preAction', (_, command) => {
      wantsJson = Boolean(command.opts().json);
    });
    await program.parseAsync(await withoutSecrets(args, terminal), { from: 'user' });
    return status;
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    // Only a bug in strut gets a stack trace. A system error already names its cause and its path.
    const isBug = error instanceof Error && !(error instanceof UserError) && !errorCode(error);
    const message = await maskSecrets((isBug && error.stack) || explainStoreError(error, cli.workspace.store.dir));
    const render = (paint: Paint) => (error instanceof UsageError ? `${paint('bad', 'error:')} ${message}` : message);
    // Not `wantsJson`, since the error may have come before the options were parsed.
    if (args.includes('--json')) cli.print(JSON.stringify({ error: renderSafely(render) }, null, 2));
    if (!(error instanceof CommanderError)) write(terminal.stderr, render);
    return error instanceof UserError ? error.exitCode : 2;
  } finally {
    cli.workspace.store.close();
  }
}

/** An argument can end up in a branch name, a file name or a message. Only `explain` needs to see a secret. */
async function withoutSecrets(args: string[], terminal: Terminal): Promise<string[]> {
  if (args[0] === 'explain') return args;
  const safe = await Promise.all(args.map(maskDetectedSecrets));
  if (safe.join() !== args.join()) terminal.stderr.write('An argument held a secret, which strut has masked.\n');
  return safe;
}
