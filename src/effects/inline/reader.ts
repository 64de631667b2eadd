import { UNKNOWN } from '../call.ts';
import { bindParameters } from './bindings.ts';
import { type Language, lookUp } from './language.ts';
import type { Outside } from './outside.ts';
import { runBlock } from './statements.ts';
import { GaveUp, MAX_DEPTH, type Token } from './token.ts';
import { tokenize } from './tokenize.ts';
import { only, type Routine, Scope, type Value } from './values.ts';

const MAX_STEPS = 1_000_000;

/** Follows code without running it, as far as its values are written out, and tells `outside` what it would do. */
export class Reader {
  scope = new Scope();
  /** How many conditions around this point may or may not hold. */
  doubt = 0;
  /** The value of the last statement or `return`. */
  result: Value = UNKNOWN;
  readonly #uncalled = new Set<Routine>();
  readonly #running = new Set<Token[]>();
  #steps = 0;
  #depth = 0;

  constructor(
    readonly language: Language,
    readonly outside: Outside,
  ) {}

  read(code: string): void {
    const { lexicon, shape = (tokens) => tokens } = this.language;
    try {
      runBlock(shape(tokenize(code, lexicon)), this);
      // Methods and callbacks are called in ways that cannot be followed.
      for (const routine of this.#uncalled) this.doubting(() => this.call(routine, []));
    } catch (error) {
      if (!(error instanceof GaveUp)) throw error;
    }
  }

  /** Does one piece of work, within the limits. */
  step<T>(size: number, work: () => T): T {
    this.#steps += size + 1;
    if (this.#steps > MAX_STEPS || ++this.#depth > MAX_DEPTH * 4) throw new GaveUp();
    const done = work();
    this.#depth--;
    return done;
  }

  doubting<T>(work: () => T): T {
    this.doubt++;
    const done = work();
    this.doubt--;
    return done;
  }

  define(parameters: Token[][], body: Token[]): Routine {
    const routine: Routine = { kind: 'routine', parameters, body, scope: this.scope };
    if (!this.#running.has(body)) this.#uncalled.add(routine);
    return routine;
  }

  call(callee: Value | undefined, args: Value[]): Value {
    const routine = only('routine', callee);
    if (routine) return this.#run(routine, args);
    const { name = '', receiver } = only('name', callee) ?? {};
    const behaviour = lookUp(this.language.calls, name);
    const given = receiver === undefined ? args : [receiver, ...args];
    if (behaviour) return behaviour(given, this) ?? UNKNOWN;
    for (const arg of given.flatMap((value) => [...(only('table', value)?.fields.values() ?? [value])])) {
      const file = only('file', arg);
      if (file) file.text += UNKNOWN;
      if (only('routine', arg)) this.doubting(() => this.call(arg, []));
    }
    return UNKNOWN;
  }

  #run(routine: Routine, args: Value[]): Value {
    this.#uncalled.delete(routine);
    if (this.#running.has(routine.body)) return UNKNOWN;
    const caller = this.scope;
    this.#running.add(routine.body);
    this.scope = new Scope(routine.scope);
    this.scope.own.set('@_', [...args]);
    bindParameters(routine.parameters, args, this);
    this.result = UNKNOWN;
    runBlock(routine.body, this);
    this.scope = caller;
    this.#running.delete(routine.body);
    return this.result;
  }
}
