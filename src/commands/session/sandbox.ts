// Keeps the project's code in the client's sandbox. The driver itself runs outside it.

import { sandboxedCaller } from '../../hook/sandbox/sandboxed-caller.ts';
import type { Caller, Env, RunBash } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { errorMessage, Refused } from '../../shared/errors.ts';
import { resolveRealPath } from '../../shared/files.ts';
import { shellJoin } from '../../shared/text.ts';
import type { Client } from './channel.ts';

const PROBE_SECONDS = 30;

/** `base` is the environment that a program gets in the sandbox. Only the differences from it are sent. */
const createRunner =
  (client: Client, base: Env): RunBash =>
  async (line, { cwd, env, seconds, signal, onOutput }) => {
    const removed = Object.keys(base).flatMap((name) => (env[name] === undefined ? ['-u', name] : []));
    const changed = Object.entries(env).flatMap(([name, value]) =>
      value === undefined || value === base[name] ? [] : [[name, value]],
    );
    const script = `${shellJoin('cd', cwd)} && exec ${shellJoin('bash', '-e', '-o', 'pipefail', '-c', line)} 2>&1 </dev/null`;
    const child = await client.startSandboxed(
      ['env', ...removed, 'bash', '--norc', '-c', script],
      Object.fromEntries(changed),
    );
    const timeUp = AbortSignal.timeout(seconds * 1000);
    const stop = AbortSignal.any([timeUp, ...(signal ? [signal] : [])]);
    const kill = () => void client.killSandboxed(child).catch(() => {});
    if (stop.aborted) kill();
    stop.addEventListener('abort', kill);
    let piece = await client.readSandboxed(child);
    for (; 'text' in piece; piece = await client.readSandboxed(child)) onOutput?.(piece.text);
    stop.removeEventListener('abort', kill);
    if (piece.exit.code !== null && !stop.aborted) return { exitCode: piece.exit.code };
    return {
      exitCode: null,
      cutShort: timeUp.aborted ? `timed out after ${seconds} s (checks.timeout_seconds)` : 'was interrupted',
    };
  };

async function environmentInSandbox(client: Client, cwd: string): Promise<Env> {
  let output = '';
  const options = { cwd, env: {}, seconds: PROBE_SECONDS, onOutput: (text: string) => (output += text) };
  const { exitCode } = await createRunner(client, {})('env -0', options).catch((error) => {
    output = errorMessage(error);
    return { exitCode: null };
  });
  if (exitCode !== 0)
    throw new Refused(
      `The sandbox is on, and strut cannot run the checks in it: ${output.slice(0, 300)} Next: see /sandbox`,
    );
  return Object.fromEntries(output.split('\0').flatMap((entry) => (entry ? [entry.split(/=(.*)/s, 2)] : [])));
}

/** The caller as it is, unless the session has the sandbox on. */
export async function inClientSandbox(caller: Caller, client: Client): Promise<Caller> {
  if (!(await client.isSandboxOn())) return caller;
  const base = await environmentInSandbox(client, caller.cwd);
  const env = { ...base, [CLIENT_ENV.isAgent]: '1' };
  return sandboxedCaller(caller, {
    tmpDir: resolveRealPath(base.TMPDIR ?? '/tmp'),
    run: createRunner(client, base),
    env,
  });
}
