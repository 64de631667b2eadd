// A folder's modules run in a process of their own, which can be ended whatever they do: a hook must always answer.
import { type ChildProcess, spawn } from 'node:child_process';
import type { Env } from '../../base/caller.ts';
import { messageOf } from '../../base/errors.ts';
import { programPath } from '../../base/runtime.ts';
import { type Folder, type FromHost, HANDLE, type Job, type Result, swapping, type ToHost } from './protocol.ts';

const LIMIT_SECONDS = 10;
const IDLE_MS = 5 * 60_000;
const MAX_HEAP_MB = 512;

/** All of these reach the resident too, so a module sees the same there as in a cold hook. */
const VARIABLES = ['HOME', 'PATH', 'USER', 'TMPDIR', 'TEMP', 'USERPROFILE', 'SYSTEMROOT'];

/** Where this is set, what modules write to standard error is shown. */
export const SHOW_STDERR = 'STRUT_MODULE_STDERR';

export class NoAnswer extends Error {}

export class HostProcess {
  #child: ChildProcess | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #idle: NodeJS.Timeout | undefined;

  constructor(readonly folder: Folder) {}

  /** The wait for earlier jobs counts towards the limit, so calls cannot pile up behind a module that hangs. */
  run(job: Job, env: Env): Promise<unknown> {
    const deadline = Date.now() + LIMIT_SECONDS * 1000;
    const done = this.#queue.then(() => this.#carryOut(job, env, deadline));
    this.#queue = done.catch(() => {});
    return done;
  }

  /** Ends the process once its jobs are done. A later job starts another. */
  rest(): void {
    this.#queue = this.#queue.then(() => this.#kill());
  }

  #kill(): void {
    clearTimeout(this.#idle);
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
  }

  #start(env: Env): ChildProcess {
    const args = [`--max-old-space-size=${MAX_HEAP_MB}`, programPath('module-host')];
    const stderr = env[SHOW_STDERR] ? 'inherit' : 'ignore';
    const child = spawn(process.execPath, args, {
      cwd: '/',
      env: {},
      stdio: ['ignore', 'ignore', stderr, 'ipc'],
      windowsHide: true,
    });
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

  async #carryOut(job: Job, env: Env, deadline: number): Promise<unknown> {
    clearTimeout(this.#idle);
    this.#child ??= this.#start(env);
    const result = await converse(this.#child, job, env, deadline);
    this.#idle = setTimeout(() => this.rest(), IDLE_MS).unref();
    if (result && result.error === undefined) return result.value;
    // Whatever it left running goes with it.
    this.#kill();
    throw result ? new Error(result.error) : new NoAnswer(`${job.path} gave no answer in ${LIMIT_SECONDS} seconds.`);
  }
}

/** A process that has gone is noticed by its exit. */
const send = (child: ChildProcess, message: ToHost) => child.send?.(message, () => {});

/** Answers the module's questions until its job ends. Undefined at the deadline. */
function converse(child: ChildProcess, job: Job, env: Env, deadline: number): Promise<Result | undefined> {
  const functions: unknown[] = [];
  const packed = (data: unknown) =>
    swapping(data, (part) => (typeof part === 'function' ? { [HANDLE]: functions.push(part) - 1 } : undefined));

  return new Promise((resolve) => {
    async function hear(message: FromHost): Promise<void> {
      if (!('asks' in message)) return end(message);
      try {
        const value = await (functions[message.handle] as (...args: unknown[]) => unknown)(...message.args);
        send(child, { answers: message.asks, value: packed(value) });
      } catch (error) {
        send(child, { answers: message.asks, error: messageOf(error) });
      }
    }
    const failed = (error: Error) => end({ error: `No process could be started for ${job.path}: ${error.message}` });
    const exited = (code: number | null, signal: string | null) =>
      end({ error: `${job.path} ended its process (${signal ?? `status ${code}`}) before it had answered.` });
    const timer = setTimeout(() => end(undefined), deadline - Date.now());
    function end(result: Result | undefined): void {
      clearTimeout(timer);
      child.off('message', hear).off('error', failed).off('close', exited);
      resolve(result);
    }
    child.on('message', hear).on('error', failed).on('close', exited);
    send(child, { job: packed(job) as Job, env: Object.fromEntries(VARIABLES.map((name) => [name, env[name]])) });
  });
}
