// A command in the sandbox: it hands its arguments to the server outside, prints what comes back, and runs the project's code.
import { strutArguments } from '../../effects/strut-commands.ts';
import { findWorktree } from '../../project/repo/find-worktree.ts';
import { strutDir } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { Refused } from '../../shared/errors.ts';
import { isWritableFolder } from '../../shared/temp-folder.ts';
import { spawnBash } from '../../workflow/checks/spawn-bash.ts';
import {
  type Channel,
  type CommandRequest,
  connect,
  type FromInside,
  type FromOutside,
  serverFolders,
} from './channel.ts';
import { needsOutside, onlyReads } from './commands.ts';
import { isSandboxOn } from './enabled.ts';

interface Streams {
  stdout: { write(text: string): unknown };
  stderr: { write(text: string): unknown };
  readInput(): Promise<string>;
}

const NOT_SEEN =
  "In Claude Code's sandbox, this command works only if strut's hook has just seen it in the Bash call: not from a script, and not after ten minutes. " +
  'Next: run it again as a Bash call of its own. If that fails too, ask the person to set `sandbox.enabled` in a settings file, not with `--settings`';

/** Resolves to the command's exit status, or to undefined if the server declines it. */
async function follow(channel: Channel<FromInside, FromOutside>, streams: Streams): Promise<number | undefined> {
  const running = new Map<number, AbortController>();
  try {
    for await (const message of channel.messages()) {
      if ('declined' in message) return undefined;
      if ('status' in message) return message.status;
      if ('stream' in message) streams[message.stream].write(message.text);
      else if ('wantsInput' in message) channel.send({ input: await streams.readInput() });
      else if ('stop' in message) running.get(message.id)?.abort();
      else if ('line' in message) {
        const { id, line, ...options } = message;
        const stop = new AbortController();
        running.set(id, stop);
        const onOutput = (output: string) => channel.send({ id, output });
        void spawnBash(line, { ...options, signal: stop.signal, onOutput }).then((exit) => channel.send({ id, exit }));
      }
    }
    throw new Refused("strut's process outside the sandbox ended before the command did. Next: run this command again");
  } finally {
    for (const stop of running.values()) stop.abort();
    channel.close();
  }
}

/** Has a command carried out outside the sandbox, and resolves to its exit status. Undefined if it is to run right here. */
export async function runOutside(request: CommandRequest, streams: Streams): Promise<number | undefined> {
  const { program, args, cwd, env } = request;
  const words = strutArguments([program, ...args]) ?? [];
  if (!needsOutside(words)) return undefined;
  for (const dir of serverFolders(env[CLIENT_ENV.tmpDir] ?? env.TMPDIR ?? '/tmp', env)) {
    const channel = await connect(dir, env);
    channel?.send({ request });
    const status = channel && (await follow(channel, streams));
    if (status !== undefined) return status;
  }
  if (onlyReads(words)) return undefined;
  // Where the whole client runs in a sandbox, its hooks are in there too, and nothing has to leave.
  // Otherwise even a writable folder is no help: with the sandbox's process ids, every claim would seem abandoned.
  const root = findWorktree(cwd)?.root ?? cwd;
  if (isWritableFolder(strutDir(env)) && !isSandboxOn(root, env)) return undefined;
  throw new Refused(NOT_SEEN);
}
