import type { Function as FunctionNode, ParsedScript } from 'unbash';
import type { Env } from '../../shared/caller.ts';
import { getOrCompute } from '../../shared/lazy.ts';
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

/** What all the shells of one command line share. */
class LineState {
  /** False once the simulation has had to guess at the disk, a folder or a variable. */
  isExact = true;
  /** How many of the line's effects `isExact` and `changed` take into account. */
  exactEffects = 0;
  readonly changed: string[] = [];
  /** How many constructs that run out of order, and how many conditions with an unknown outcome, enclose the current command. */
  outOfOrder = 0;
  unknownConditions = 0;
  /** The variables that the line has checked for being empty, and those that a hazard names already. */
  readonly checked = new Set<string>();
  readonly reported = new Set<string>();
}

const lines = new WeakMap<CommandAnalysis, LineState>();

export const lineStateOf = (analysis: CommandAnalysis): LineState =>
  getOrCompute(lines, analysis, () => new LineState());

/** The state of one shell process. A variable is a list, of one item unless it is an array. */
export class Shell {
  variables = new Map<string, readonly string[]>([['IFS', [' \t\n']]]);
  exported = new Set<string>();
  functions = new Map<string, FunctionNode['body']>();
  aliases = new Map<string, string>();
  /** What `shopt` has switched on, and `nounset` after `set -u`. */
  options = new Set<string>();
  args: readonly string[] = [];
  folderStack: readonly (string | undefined)[] = [];
  /** The outer values of the running function's `local` variables, to restore when it returns. */
  shadowed: Map<string, readonly string[] | undefined> | undefined;
  loop: LoopState | undefined;
  /** The word of the last `cd`, as an origin's template. */
  folderTemplate: string | undefined;
  /** It is certain to have reached an `exit`. */
  hasExited = false;
  readonly line: LineState;

  constructor(
    readonly analysis: CommandAnalysis,
    public cwd: string | undefined,
    readonly evaluate: ScriptEvaluator,
  ) {
    this.line = lineStateOf(analysis);
  }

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
      folderTemplate: this.folderTemplate,
      loop: this.loop && { conditionDepth: 0 },
    });
  }

  /** Puts variables back as they were. */
  restore(earlier: ReadonlyMap<string, readonly string[] | undefined>): void {
    for (const [name, value] of earlier) value ? this.variables.set(name, value) : this.variables.delete(name);
  }
}
