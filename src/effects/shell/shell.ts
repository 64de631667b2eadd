import type { Function as FunctionNode, ParsedScript } from 'unbash';
import type { Env } from '../../shared/caller.ts';
import type { CommandAnalysis, ProcessContext } from '../command-analysis.ts';
import { MAX_TEXT_LENGTH, type ShellIo } from '../lazy-text.ts';
import { resolveWordPath } from '../paths.ts';
import { UNKNOWN } from '../program-call.ts';

/** Whether a command succeeds. Undefined where only running it would tell. */
export type ShellStatus = boolean | undefined;

export type ScriptEvaluator = (shell: Shell, script: ParsedScript, io: ShellIo) => Promise<ShellStatus>;

export interface LoopState {
  /** How many conditions with an unknown outcome lie between the loop and the current command. */
  conditionDepth: number;
  jump?: 'break' | 'continue';
}

/** The state of one shell process. A variable is a list, of one item unless it is an array. */
export class Shell {
  variables = new Map<string, readonly string[]>([['IFS', [' \t\n']]]);
  exported = new Set<string>();
  functions = new Map<string, FunctionNode['body']>();
  aliases = new Map<string, string>();
  /** What `shopt` has switched on. */
  options = new Set<string>();
  args: readonly string[] = [];
  folderStack: readonly (string | undefined)[] = [];
  /** The outer values of the running function's `local` variables, to restore when it returns. */
  shadowed: Map<string, readonly string[] | undefined> | undefined;
  loop: LoopState | undefined;

  constructor(
    readonly analysis: CommandAnalysis,
    public cwd: string | undefined,
    readonly evaluate: ScriptEvaluator,
  ) {}

  /** A variable's items. Undefined if the command line has not set it, so that its value is unknown. */
  get(name: string): readonly string[] | undefined {
    if (name === '@' || name === '*') return this.args;
    if (name === '#') return [this.args.includes(UNKNOWN) ? UNKNOWN : String(this.args.length)];
    if (/^[1-9]\d*$/.test(name)) return this.args.includes(UNKNOWN) ? undefined : this.args.slice(+name - 1, +name);
    if (name === 'PWD') return [this.cwd ?? UNKNOWN];
    return this.variables.get(name);
  }

  text(name: string): string {
    const value = this.get(name);
    return value ? (value[0] ?? '') : UNKNOWN;
  }

  set(name: string, value: string): void {
    this.variables.set(name, [value.length > MAX_TEXT_LENGTH ? UNKNOWN : value]);
  }

  export(env: Env): void {
    for (const [name, value] of Object.entries(env)) {
      if (value === undefined) continue;
      this.set(name, value);
      this.exported.add(name);
    }
  }

  locate(word: string): string | undefined {
    return resolveWordPath(this.cwd, word);
  }

  processContext({ stdin, stdout }: ShellIo): ProcessContext {
    const names = [...this.exported].filter((name) => this.get(name)?.length);
    return { cwd: this.cwd, env: Object.fromEntries(names.map((name) => [name, this.text(name)])), stdin, stdout };
  }

  /** A subshell: a copy whose changes do not reach this shell. */
  fork(): Shell {
    return Object.assign(new Shell(this.analysis, this.cwd, this.evaluate), {
      variables: new Map(this.variables),
      exported: new Set(this.exported),
      functions: new Map(this.functions),
      aliases: new Map(this.aliases),
      options: new Set(this.options),
      args: this.args,
      folderStack: this.folderStack,
      loop: this.loop && { conditionDepth: 0 },
    });
  }

  /** Puts variables back as they were. */
  restore(earlier: ReadonlyMap<string, readonly string[] | undefined>): void {
    for (const [name, value] of earlier) value ? this.variables.set(name, value) : this.variables.delete(name);
  }
}
