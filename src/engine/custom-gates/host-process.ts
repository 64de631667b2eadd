// A folder's modules run in a process of their own, which can be ended whatever they do: a hook must always answer.
import type { ChildProcess, StdioOptions } from 'node:child_process';
import type { Env } from '../../shared/caller.ts';
import { errorMessage } from '../../shared/errors.ts';
import { startProcess } from '../../shared/processes.ts';
import { programPath } from '../../shared/runtime.ts';
import {
  deepReplace,
  FUNCTION_HANDLE_KEY,
  type HostJob,
  type HostResult,
  type MessageFromHost,
  type MessageToHost,
  type ModuleSources,
} from './protocol.ts';

const LIMIT_SECONDS = 10;
const IDLE_MS = 5 * 60_000;
const MAX_HEAP_MB = 512;

/** All of these reach the resident too, so a module sees the same there as in a cold hook. */
const VARIABLES = ['HOME', 'PATH', 'USER', 'TMPDIR', 'TEMP', 'USERPROFILE', 'SYSTEMROOT'];

/** Where this is set, what modules write to standard error is shown. */
export const SHOW_STDERR_ENV_VAR = 'STRUT_MODULE_STDERR';

export class ModuleTimeoutError extends Error {}

/** The caller's environment may shorten the limit, as tests do, but never lengthen it. */
const limitSeconds = (env: Env): number =>
  Math.min(Number(env.STRUT_MODULE_TIMEOUT_SECONDS) || LIMIT_SECONDS, LIMIT_SECONDS);

export class HostProcess {
  #child: ChildProcess | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;

  constructor(readonly folder: ModuleSources) {}

  /** The wait for earlier jobs counts towards the limit, so calls cannot pile up behind a module that hangs. */
  run(job: HostJob, env: Env): Promise<unknown> {
    const deadline = Date.now() + limitSeconds(env) * 1000;
    const done = this.#queue.then(() => this.#runJob(job, env, deadline));
    this.#queue = done.catch(() => {});
    return done;
  }

  /** Ends the process once its jobs are done. A later job starts another. */
  stopWhenIdle(): void {
    this.#queue = this.#queue.then(() => this.#kill());
  }

  #kill(): void {
    clearTimeout(this.#idle);
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }

  #start(env: Env): ChildProcess {
    const args = [`--max-old-space-size=${MAX_HEAP_MB}`, programPath('module-host')];
    const stdio: StdioOptions = ['ignore', 'ignore', env[SHOW_STDERR_ENV_VAR] ? 'inherit' : 'ignore', 'ipc'];
    const child = startProcess(process.execPath, args, { cwd: '/', env: {}, stdio });
    const kill = () => child.kill('SIGKILL');
    const forget = () => {
      process.off('exit', kill);
      if (this.#child === child) this.#child = undefined;
    };
    process.once('exit', kill);
    child.on('error', forget).once('exit', forget).unref();
    child.channel?.unref();
    send(child, { folder: this.folder });
    return child;
  }

  async #runJob(job: HostJob, env: Env, deadline: number): Promise<unknown> {
    clearTimeout(this.#idle);
    this.#child ??= this.#start(env);
    const result = await serveJob(this.#child, job, env, deadline);
    this.#idle = setTimeout(() => this.stopWhenIdle(), IDLE_MS).unref();
    if (result && result.error === undefined) return result.value;
    // Killing the process also ends whatever the failed module left running.
    this.#kill();
    if (result) throw new Error(result.error);
    throw new ModuleTimeoutError(`${job.path} gave no answer in ${limitSeconds(env)} seconds.`);
  }
}

/** A send to a dead process is ignored here: its `exit` event reports that. */
const send = (child: ChildProcess, message: MessageToHost) => child.send?.(message, () => {});

/** Answers the module's calls to the context until its job ends. Undefined at the deadline. */
function serveJob(child: ChildProcess, job: HostJob, env: Env, deadline: number): Promise<HostResult | undefined> {
  const functions: unknown[] = [];
  const packed = (data: unknown) =>
    deepReplace(data, (part) =>
      typeof part === 'function' ? { [FUNCTION_HANDLE_KEY]: functions.push(part) - 1 } : undefined,
    );

  return new Promise((resolve) => {
    async function hear(message: MessageFromHost): Promise<void> {
      if (!('asks' in message)) return end(message);
      try {
        const value = await (functions[message.handle] as (...args: unknown[]) => unknown)(...message.args);
        send(child, { answers: message.asks, value: packed(value) });
      } catch (error) {
        send(child, { answers: message.asks, error: errorMessage(error) });
      }
    }
    const failed = (error: Error) => end({ error: `No process could be started for ${job.path}: ${error.message}` });
    const exited = (code: number | null, signal: string | null) =>
      end({ error: `${job.path} ended its process (${signal ?? `status ${code}`}) before it had answered.` });
    const timer = setTimeout(() => end(undefined), deadline - Date.now());
    function end(result: HostResult | undefined): void {
      clearTimeout(timer);
      child.off('message', hear).off('error', failed).off('close', exited);
      resolve(result);
    }
    child.on('message', hear).on('error', failed).on('close', exited);
    send(child, { job: packed(job) as HostJob, env: Object.fromEntries(VARIABLES.map((name) => [name, env[name]])) });
  });
}
