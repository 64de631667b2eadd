// The process that runs one folder's modules. It ends with the process that started it.
import { join } from 'node:path';
import { DiskCache } from '../../../shared/disk-cache.ts';
import { BadInput, errorMessage } from '../../../shared/errors.ts';
import { lazy } from '../../../shared/lazy.ts';
import type { Module, Outcome } from '../api/types.ts';
import {
  type DescribeJob,
  deepReplace,
  FUNCTION_HANDLE_KEY,
  type HostJob,
  type HostResult,
  type MessageFromHost,
  type MessageToHost,
  type ModuleMetadata,
  type ModuleSources,
} from '../protocol.ts';
import { createModuleLoader } from './loader.ts';
import { formatValueForError, validateFindings, validateModuleExport } from './validate-module.ts';

const send = (message: MessageFromHost) => process.send?.(message, undefined, {}, () => {});

async function describe(module: Module, job: DescribeJob, folder: ModuleSources): Promise<ModuleMetadata> {
  const { description, on, mode, options = {}, check, after } = module;
  const { chosen, policies, path, root } = job;
  const input = JSON.stringify([options, chosen]);
  const valid = new DiskCache<true>(folder.strutDir, `${folder.dir} ${path} ${root}`, input);
  if (Object.keys(chosen).length && !valid.read()) {
    (await import('./validate-options.ts')).validateModuleOptions(module, chosen, policies);
    await valid.write(true);
  }
  const defaults = Object.entries<{ default: unknown }>(options).map(([name, schema]) => [name, schema.default]);
  const all = { ...Object.fromEntries(defaults), ...chosen };
  return { description, on, mode, options: all, hasCheck: Boolean(check), hasAfter: Boolean(after) };
}

/** The error's message, after the file and line that it came from. */
function located(error: unknown, dir: string, path: string): string {
  const message = errorMessage(error).slice(0, 2000);
  if (error instanceof BadInput || message.startsWith(dir)) return message;
  const frames = (error instanceof Error && error.stack?.replace(error.message, '')) || '';
  const place = /^[^\n:]+:\d+/.exec(frames.split(`${dir}/`)[1] ?? '')?.[0];
  return `${join(dir, place ?? path)}: ${message}`;
}

class Server {
  readonly #load;
  readonly #questions = new Map<number, (result: HostResult) => void>();
  #asked = 0;
  /** The module that ran last. An error that arrives after its job has ended is blamed on it. */
  #path = '';
  #fault: unknown;
  #interrupt: ((error: unknown) => void) | undefined;

  constructor(private readonly folder: ModuleSources) {
    this.#load = lazy(() => createModuleLoader(folder));
  }

  /** Fails the job under way, or else the next. */
  fail(error: unknown): void {
    this.#fault ??= new BadInput(located(error, this.folder.dir, this.#path));
    this.#interrupt?.(this.#fault);
  }

  async take(job: HostJob): Promise<void> {
    try {
      const interrupted = new Promise((_, reject) => {
        this.#interrupt = reject;
      });
      this.#path = job.path;
      const value = await Promise.race([interrupted, this.#carryOut(job)]);
      if (this.#fault) throw this.#fault;
      send({ value });
    } catch (error) {
      send({ error: located(error, this.folder.dir, job.path) });
    }
  }

  answered(question: number, result: HostResult): void {
    this.#questions.get(question)?.(result);
    this.#questions.delete(question);
  }

  async #carryOut(job: HostJob): Promise<unknown> {
    const load = await this.#load();
    try {
      process.chdir(job.root);
    } catch {
      process.chdir('/'); // a past call's folder may be gone
    }
    const module = validateModuleExport(load(job.path), job.id);
    if (job.task === 'describe') return describe(module, job, this.folder);
    const returned = await module[job.task]?.(this.#revived(job.context) as Outcome);
    // A promise that was rejected and never awaited is reported only now.
    await new Promise(setImmediate);
    return job.task === 'check' ? validateFindings(returned) : undefined;
  }

  #revived(data: unknown): unknown {
    return deepReplace(data, (part) => {
      const handle = (part as Record<string, number> | undefined)?.[FUNCTION_HANDLE_KEY];
      return handle === undefined ? undefined : (...args: unknown[]) => this.#ask(handle, args);
    });
  }

  async #ask(handle: number, args: unknown[]): Promise<unknown> {
    const asks = this.#asked++;
    send({ asks, handle, args });
    const { value, error } = await new Promise<HostResult>((resolve) => this.#questions.set(asks, resolve));
    if (error !== undefined) throw new Error(error);
    return this.#revived(value);
  }
}

/** `env` is this process's own, and holds the caller's variables during each job. */
export function serveModules(env: object): void {
  let server: Server | undefined;
  // A module written like a hook script would print its refusal or exit. That would be lost, and the call would pass.
  process.stdout.write = (text: unknown) => {
    const advice = 'A module answers by what it returns. To debug, use `console.error` and `strut module test`.';
    server?.fail(new Error(`It printed ${formatValueForError(String(text).trim())}. ${advice}`));
    return true;
  };
  process.on('uncaughtException', (error) => server?.fail(error));
  process.on('disconnect', () => process.exit());
  process.on('message', (message: MessageToHost) => {
    if ('folder' in message) server = new Server(message.folder);
    else if ('answers' in message) server?.answered(message.answers, message);
    else {
      Object.assign(env, message.env);
      void server?.take(message.job);
    }
  });
}
