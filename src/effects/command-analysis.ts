import type { Env } from '../shared/caller.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import { BadInput } from '../shared/errors.ts';
import { isWithin } from '../shared/files.ts';
import type { Effect, ReadEffect, RunEffect } from './effect.ts';
import { isGitEffect } from './git-effect.ts';
import { lazyTextOf, markUnseen, type ShellIo } from './lazy-text.ts';
import { MAX_DEPTH, MAX_SHELL_STEPS, nestingLimitError } from './limits.ts';
import { parseProgramArgs } from './parse-args.ts';
import { MAX_PATH, resolveWordPath } from './paths.ts';
import { type CallEnvironment, isKnown, type ProgramCall, type ProgramHandler, UNKNOWN } from './program-call.ts';
import { recordProcess } from './run-process.ts';
import { VirtualDisk } from './virtual-disk.ts';

/** Once this many characters have been expanded or written, further text counts as unknown. */
const MAX_CHARACTERS = 32 << 20;
/** The gates check each git operation against its own simulated state, which often takes a git process. */
const MAX_GIT_STEPS = 1000;
/** Half of the client's hook timeout. Only a line of tens of thousands of commands comes near it. */
const MAX_SECONDS = 30;
/** The agent's shell has a different environment from the hook. Only these are the same in both, and not secret. */
const INHERITED_VARIABLES = ['HOME', 'TMPDIR', CLIENT_ENV.projectDir, CLIENT_ENV.configDir, 'USER'];
/** Programs that read instructions from standard input, which their `run` effect records. */
const READS_INSTRUCTIONS = ['claude', 'at', 'batch', 'crontab', 'expect', 'node', 'python', 'python3', 'sqlite3'];

/** A program's working folder, environment and streams. */
export interface ProcessContext extends ShellIo {
  /** Undefined after a change to a folder that cannot be known. */
  cwd: string | undefined;
  env: Env;
  /** A script's `$0` and positional parameters. */
  name?: string;
  args?: string[];
}

export type ScriptRunner = (analysis: CommandAnalysis, text: string, context: ProcessContext) => Promise<void>;

/**
 * The analysis of one command line, in any shell: its effects so far, its simulated disk and its work limits.
 * The bash interpreter and the table of programs are passed in, because both call back into this class.
 */
export class CommandAnalysis {
  readonly effects: Effect[] = [];
  readonly disk = new VirtualDisk();
  readonly env: Record<string, string> = {};
  #depth = 0;
  #steps = 0;
  #characters = 0;
  #gitSteps = 0;
  readonly #deadline = Date.now() + MAX_SECONDS * 1000;
  /** A placeholder `sh` run that marks the command as opaque when no single program is the cause. */
  #opaqueShell: RunEffect | undefined;
  readonly #running = new Set<unknown>();

  constructor(
    readonly callEnvironment: CallEnvironment,
    readonly runScript: ScriptRunner,
    readonly programFor: (name: string) => ProgramHandler,
  ) {
    for (const name of INHERITED_VARIABLES) if (callEnvironment.env[name]) this.env[name] = callEnvironment.env[name];
  }

  /** Records an effect, and applies it to the simulated disk. One whose path is unknown makes the command opaque. */
  emit(effect: Effect): void {
    if (!isKnown(effect.path)) {
      this.markOpaque();
      return;
    }
    this.#checkDeadline();
    const last = this.effects.at(-1);
    // `find` lists a folder and then all that it holds. Thousands of deletes that add nothing would take long to check.
    if (effect.kind === 'delete' && last?.kind === 'delete' && last.recursive && isWithin(last.path, effect.path))
      return;
    if (isGitEffect(effect) && ++this.#gitSteps > MAX_GIT_STEPS)
      throw new BadInput(
        'The command is over the limit of 1,000 git operations. Give each one many paths, or split it.',
      );
    if (effect.kind === 'write' && effect.content !== undefined) {
      const content = this.spendTextBudget(effect.content.length) ? effect.content : undefined;
      this.disk.apply({ ...effect, content });
      this.effects.push({ ...effect, content: content?.replaceAll(UNKNOWN, '…') });
    } else {
      this.disk.apply(effect);
      this.effects.push(effect);
    }
  }

  #checkDeadline(): void {
    if (Date.now() < this.#deadline) return;
    throw new BadInput(`The command takes more than the limit of ${MAX_SECONDS} seconds to read. Split it.`);
  }

  /** Counts generated text. False once the budget is spent, except for text as short as a path. */
  spendTextBudget(characters: number): boolean {
    this.#characters += characters;
    return characters <= MAX_PATH || this.#characters <= MAX_CHARACTERS;
  }

  /** Records that the shell itself may do more than the effects show. */
  markOpaque(): void {
    this.#opaqueShell ??= this.emitRun(['sh'], undefined);
    this.#opaqueShell.opaque = true;
  }

  readsSince(start: number): ReadEffect[] {
    return this.effects.slice(start).filter((effect) => effect.kind === 'read');
  }

  /** Counts one step of potentially endless work, such as a loop iteration. False once the budget is spent. */
  spendStep(): boolean {
    if (++this.#steps > MAX_SHELL_STEPS) this.markOpaque();
    return this.#steps <= MAX_SHELL_STEPS;
  }

  async nested<T>(work: () => Promise<T>): Promise<T> {
    this.#checkDeadline();
    if (++this.#depth > MAX_DEPTH) throw nestingLimitError();
    const result = await work();
    this.#depth--;
    return result;
  }

  /** Runs a function or a script. Recursion, or nesting after the step budget is spent, makes the command opaque. */
  async runUnlessRecursive(body: unknown, work: () => Promise<unknown>): Promise<void> {
    if (this.#running.has(body) || (!this.spendStep() && this.#running.size)) return this.markOpaque();
    this.#running.add(body);
    await this.nested(work);
    this.#running.delete(body);
  }

  /** Records the `run` effect of a command, which the caller may go on to mark as opaque or as a wrapper. */
  emitRun(argv: string[], cwd: string | undefined): RunEffect {
    const name = (argv[0] ?? '').replace(/^.*[\\/]/s, '').replace(/\.exe$/i, '');
    const path = this.disk.realPath(cwd ?? this.callEnvironment.cwd);
    const run: RunEffect = { kind: 'run', path, argv, name, opaque: false };
    this.#checkDeadline();
    this.#steps++;
    this.effects.push(run);
    return run;
  }

  /** Simulates an external program with its handler. */
  async runProgram(argv: string[], context: ProcessContext): Promise<RunEffect> {
    const run = this.emitRun(argv, context.cwd);
    recordProcess(run, { env: context.env, stdin: context.stdin.text });
    if (READS_INSTRUCTIONS.includes(run.name)) run.input = await context.stdin.text();
    const printed = context.stdout.length;
    const call = this.createCall(run, context);
    await this.programFor(run.name)(call);
    if (context.stdout.length === printed && !run.wraps) context.stdout.push(lazyTextOf(undefined));
    run.opaque ||= this.disk.hitListingLimit;
    return run;
  }

  /** The interface through which a program's handler reads its input and reports its effects. */
  createCall(run: RunEffect, context: ProcessContext): ProgramCall {
    const folder = (cwd?: string) => (cwd === undefined ? context.cwd : resolveWordPath(context.cwd, cwd));
    return {
      name: run.name,
      argv: run.argv,
      args: run.argv.slice(1),
      options(syntax) {
        return parseProgramArgs(this.args, syntax);
      },
      env: context.env,
      stdin: context.stdin.text,
      earlierEffects: this.effects,
      disk: this.disk,
      worktreeAt: (path) => this.callEnvironment.worktreeAt(path),
      locate: (word) => resolveWordPath(context.cwd, word),
      emit: (...effects) => {
        for (const effect of effects) this.emit(effect);
      },
      print: (output) => void context.stdout.push(output),
      markOpaque: () => {
        run.opaque = true;
      },
      hideInput: () => markUnseen(context.stdin.reads),
      spawn: async (argv, { cwd, env, stdin } = {}) => {
        if (!argv.length || (run.wraps && !this.spendStep())) return;
        run.wraps = true;
        const within = { cwd: folder(cwd), env: { ...context.env, ...env } };
        const input = stdin ? { text: stdin, reads: [] } : context.stdin;
        await this.nested(() => this.runProgram(argv, { ...context, ...within, stdin: input }));
      },
      runScript: (text, { cwd, name, args } = {}) => {
        run.wraps = true;
        const within = { ...context, cwd: folder(cwd), name, args };
        return this.runUnlessRecursive(text, () => this.runScript(this, text, within));
      },
    };
  }
}
