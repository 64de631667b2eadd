// The server outside the sandbox. The hook starts one for a Bash call, to carry out the strut commands that it saw there.
import { setTimeout as sleep } from 'node:timers/promises';
import { strutArguments } from '../../effects/strut-commands.ts';
import type { Caller, Env } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { isProcessRunning } from '../../shared/processes.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { removeFolder } from '../../shared/temp-folder.ts';
import { type CommandRequest, createServerFolder, listen, serverFolders } from './channel.ts';
import { matchesSeen, needsOutside, whyRefused } from './commands.ts';
import { InsideCommand } from './inside-command.ts';
import { sandboxedCaller } from './sandboxed-caller.ts';

/** What the hook tells the server. */
export interface ServerPlan {
  /** The arguments of each command. Each is served once. */
  commands: string[][];
  /** The project's worktrees. */
  roots: string[];
  tmpDir: string;
}

type RunCli = (
  program: CommandRequest['program'],
  args: string[],
  caller: Caller,
  terminal: InsideCommand,
) => Promise<number>;

/** How long a command may take to arrive. It may wait for a permission prompt, or for the commands before it. */
const WAIT_MS = 10 * 60_000;
/** How long a command has to clean up once the process inside has gone. */
const GRACE_MS = 30_000;
/** A command never arrives if the person refuses it, or the client runs it outside the sandbox. Such servers must not pile up. */
const MAX_WAITING_SERVERS = 5;
const WATCH_MS = 1000;

/** Resolves when the last command has ended, or when none can come any more. `env` is the hook's. */
export async function serveSandbox(plan: ServerPlan, env: Env, runCli: RunCli, onListening: () => void): Promise<void> {
  const { roots, tmpDir } = plan;
  const waiting = [...plan.commands];
  const dir = createServerFolder(tmpDir, env);
  const listener = listen(dir, env);
  let deadline = Date.now() + WAIT_MS;
  const watch = setInterval(() => {
    const isRecent = serverFolders(tmpDir, env).slice(0, MAX_WAITING_SERVERS).includes(dir);
    if (!isRecent || Date.now() > deadline || !isProcessRunning(Number(env[CLIENT_ENV.pid]))) listener.close();
  }, WATCH_MS);

  async function serve(inside: InsideCommand): Promise<void> {
    const request = await inside.request;
    const words = (request && strutArguments([request.program, ...request.args])) ?? [];
    const at = waiting.findIndex((seen) => matchesSeen(seen, words));
    if (!request || at < 0 || !needsOutside(words)) return inside.decline();
    waiting.splice(at, 1);
    if (!waiting.length) listener.close();

    const refusal = whyRefused(words, request.cwd, roots);
    if (refusal) {
      inside.stderr.write(`${await maskSecrets(refusal)}\n`);
      return inside.end(1);
    }
    // Nothing of the environment inside applies here, so no variable can make the agent a person or load its code.
    const agent = { cwd: request.cwd, env: { ...env, [CLIENT_ENV.isAgent]: '1' } };
    const caller = sandboxedCaller(agent, { tmpDir, run: inside.run, env: request.env });
    const abandoned = inside.gone.then(() => sleep(GRACE_MS, 1));
    await inside.end(await Promise.race([runCli(request.program, request.args, caller, inside), abandoned]));
    deadline = Date.now() + WAIT_MS;
  }

  onListening();
  const served: Promise<void>[] = [];
  for await (const channel of listener.channels) {
    served.push(serve(new InsideCommand(channel)).catch(() => channel.close()));
  }
  clearInterval(watch);
  await Promise.allSettled([removeFolder(dir), ...served]);
}
