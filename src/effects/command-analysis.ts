import { isAbsolute } from 'node:path';
import type { Env } from '../shared/caller.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import { BadInput } from '../shared/errors.ts';
import { absoluteFrom } from '../shared/files.ts';
import type { Effect, ReadEffect, RunEffect } from './effect.ts';
import { isGitEffect } from './git-effect.ts';
import { lazyTextOf, markUnseen, type StdinSource } from './lazy-text.ts';
import { MAX_PATH, nativePath } from './paths.ts';
import { type CallEnvironment, isKnown, type LazyText, type ProgramCall, UNKNOWN } from './program-call.ts';
import { programFor } from './programs/index.ts';
import { VirtualDisk } from './virtual-disk.ts';

const MAX_COMMAND_BYTES = 1 << 20;
export const MAX_SHELL_DEPTH = 64;
/** A chain of `cd` that leads further than this has left the real disk. */
const MAX_FOLDER = 1024;
/** Past this many steps, loops, functions and scripts are no longer followed. */
const MAX_STEPS = 10_000;
/** Past this many characters expanded and written, further text counts as unknown. */
const MAX_CHARACTERS = 32 << 20;
/** Each is judged in a state of its own, often with git's help. */
const MAX_GIT_STEPS = 1000;
/** Half of what the client gives a hook. Only tens of thousands of commands in one line come near it. */
const MAX_SECONDS = 30;
/** The hook's environment is not the agent's shell's. Only these are safe to assume, and none is a secret. */
const ASSUMED = ['HOME', 'TMPDIR', CLIENT_ENV.projectDir, CLIENT_ENV.configDir, 'USER'];
const TAKES_ORDERS = new Set(['claude', 'at', 'batch', 'crontab', 'expect', 'node', 'python', 'python3', 'sqlite3']);

/** Where a program starts, and what it is connected to. */
export interface ProcessContext {
  /** Undefined after a change to a folder that cannot be known. */
  cwd: string | undefined;
  env: Env;
  stdin: StdinSource;
  /** Gathers what is printed. */
  stdout: LazyText[];
  /** A script's `$0`. */
  name?: string;
}

export type ScriptRunner = (
  line: CommandAnalysis,
  text: string,
  launch: ProcessContext,
  args: string[],
) => Promise<void>;

export function assertCommandSize(command: string): void {
  if (Buffer.byteLength(command) <= MAX_COMMAND_BYTES) return;
  throw new BadInput('The command is over the limit of 1 MiB. Split it, or write the text with the Write tool.');
}

export const nestingLimitError = (): BadInput =>
  new BadInput(`The command is nested past the limit of ${MAX_SHELL_DEPTH} levels. Split it into simpler commands.`);

export function resolveWordPath(cwd: string | undefined, word: string): string | undefined {
  if (!word || !isKnown(word) || word.length > MAX_PATH) return undefined;
  const path = nativePath(word);
  if (isAbsolute(path)) return path;
  return cwd && cwd.length <= MAX_FOLDER ? absoluteFrom(cwd, path) : undefined;
}

/** One command line, in any shell: its effects so far, and the way to run a program in it. */
export class CommandAnalysis {
  readonly effects: Effect[] = [];
  readonly disk = new VirtualDisk();
  readonly env: Env;
  #depth = 0;
  #steps = 0;
  #characters = 0;
  #gitSteps = 0;
  readonly #deadline = Date.now() + MAX_SECONDS * 1000;
  #unread: RunEffect | undefined;
  readonly #following = new Set<unknown>();

  constructor(
    readonly callEnvironment: CallEnvironment,
    readonly runScript: ScriptRunner,
  ) {
    this.env = Object.fromEntries(
      ASSUMED.flatMap((name) => (callEnvironment.env[name] ? [[name, callEnvironment.env[name]]] : [])),
    );
  }

  emit(effect: Effect): void {
    if (!isKnown(effect.path)) {
      this.markOpaque();
      return;
    }
    this.#keepTime();
    if (isGitEffect(effect) && ++this.#gitSteps > MAX_GIT_STEPS) {
      throw new BadInput(
        'The command is over the limit of 1,000 git operations. Give each one many paths, or split it.',
      );
    }
    if (effect.kind !== 'write' || effect.content === undefined) {
      this.disk.apply(effect);
      this.effects.push(effect);
      return;
    }
    const content = this.spendTextBudget(effect.content.length) ? effect.content : undefined;
    this.disk.apply({ ...effect, content });
    this.effects.push({ ...effect, content: content?.replaceAll(UNKNOWN, '…') });
  }

  #keepTime(): void {
    if (Date.now() < this.#deadline) return;
    throw new BadInput(`The command takes more than the limit of ${MAX_SECONDS} seconds to read. Split it.`);
  }

  /** Counts text that the line makes. Short text, such as a path, is always within reach. */
  spendTextBudget(characters: number): boolean {
    this.#characters += characters;
    return characters <= MAX_PATH || this.#characters <= MAX_CHARACTERS;
  }

  /** Says that the shell itself may do more than the effects show. */
  markOpaque(): void {
    this.#unread ??= this.emitRun(['sh'], undefined);
    this.#unread.opaque = true;
  }

  readsSince(start: number): ReadEffect[] {
    return this.effects.slice(start).filter((effect) => effect.kind === 'read');
  }

  /** Counts one step of work that a short text could ask for without end. False once there has been too much. */
  spendStep(): boolean {
    if (++this.#steps > MAX_STEPS) this.markOpaque();
    return this.#steps <= MAX_STEPS;
  }

  async nested<T>(work: () => Promise<T>): Promise<T> {
    this.#keepTime();
    if (++this.#depth > MAX_SHELL_DEPTH) throw nestingLimitError();
    const result = await work();
    this.#depth--;
    return result;
  }

  /** Enters a function or a script, unless that would be recursion. */
  async runUnlessRecursive(body: unknown, work: () => Promise<unknown>): Promise<void> {
    if (this.#following.has(body) || (!this.spendStep() && this.#following.size)) return this.markOpaque();
    this.#following.add(body);
    await this.nested(work);
    this.#following.delete(body);
  }

  /** Emits the `run` of a command. */
  emitRun(argv: string[], cwd: string | undefined): RunEffect {
    const name = (argv[0] ?? '').replace(/^.*[\\/]/s, '').replace(/\.exe$/i, '');
    const run: RunEffect = {
      kind: 'run',
      path: this.disk.realPath(cwd ?? this.callEnvironment.cwd),
      argv,
      name,
      opaque: false,
    };
    this.#keepTime();
    this.#steps++;
    this.effects.push(run);
    return run;
  }

  /** Runs a program from the table. */
  async runProgram(argv: string[], launch: ProcessContext): Promise<RunEffect> {
    const run = this.emitRun(argv, launch.cwd);
    if (TAKES_ORDERS.has(run.name)) run.input = await launch.stdin.text();
    const printed = launch.stdout.length;
    const call = this.createCall(run, launch);
    await programFor(call)(call);
    if (launch.stdout.length === printed && !run.wraps) launch.stdout.push(lazyTextOf(undefined));
    run.opaque ||= this.disk.hitListingLimit;
    return run;
  }

  createCall(run: RunEffect, launch: ProcessContext): ProgramCall {
    const folder = (cwd?: string) => (cwd === undefined ? launch.cwd : resolveWordPath(launch.cwd, cwd));
    return {
      name: run.name,
      argv: run.argv,
      args: run.argv.slice(1),
      env: launch.env,
      stdin: launch.stdin.text,
      earlierEffects: this.effects,
      disk: this.disk,
      worktreeAt: (path) => this.callEnvironment.worktreeAt(path),
      locate: (word) => resolveWordPath(launch.cwd, word),
      emit: (...effects) => {
        for (const effect of effects) this.emit(effect);
      },
      print: (output) => void launch.stdout.push(output),
      markOpaque: () => {
        run.opaque = true;
      },
      hideInput: () => markUnseen(launch.stdin.reads),
      spawn: async (argv, { cwd, env, stdin } = {}) => {
        if (!argv.length || (run.wraps && !this.spendStep())) return;
        run.wraps = true;
        const within = { cwd: folder(cwd), env: { ...launch.env, ...env } };
        const input = stdin ? { text: stdin, reads: [] } : launch.stdin;
        await this.nested(() => this.runProgram(argv, { ...launch, ...within, stdin: input }));
      },
      runScript: (text, { cwd, name, args = [] } = {}) => {
        run.wraps = true;
        return this.runUnlessRecursive(text, () =>
          this.runScript(this, text, { ...launch, cwd: folder(cwd), name }, args),
        );
      },
    };
  }
}
