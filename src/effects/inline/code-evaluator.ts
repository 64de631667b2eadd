import { UNKNOWN } from '../program-call.ts';
import { bindParameters } from './bindings.ts';
import type { EffectSink } from './effect-sink.ts';
import { findLibraryHandler, type Language } from './language.ts';
import { evaluateBlock } from './statements.ts';
import { AnalysisLimitError, type CodeToken, MAX_CODE_DEPTH } from './token.ts';
import { tokenizeCode } from './tokenize.ts';
import { asKind, type CodeValue, type FunctionValue, VariableScope } from './values.ts';

const MAX_STEPS = 1_000_000;

/** Follows code without running it, as far as its values are written out, and tells `outside` what it would do. */
export class CodeEvaluator {
  scope = new VariableScope();
  /** How many conditions around this point may or may not hold. */
  conditionDepth = 0;
  /** The value of the last statement or `return`. */
  result: CodeValue = UNKNOWN;
  readonly #uncalled = new Set<FunctionValue>();
  readonly #running = new Set<CodeToken[]>();
  #steps = 0;
  #depth = 0;

  constructor(
    readonly language: Language,
    readonly sink: EffectSink,
  ) {}

  evaluateSource(code: string): void {
    const { lexicon, normalizeSyntax: shape = (tokens) => tokens } = this.language;
    try {
      evaluateBlock(shape(tokenizeCode(code, lexicon)), this);
      // Methods and callbacks are called in ways that cannot be followed.
      for (const routine of this.#uncalled) this.conditionally(() => this.call(routine, []));
    } catch (error) {
      if (!(error instanceof AnalysisLimitError)) throw error;
    }
  }

  /** Does one piece of work, within the limits. */
  withinLimits<T>(size: number, work: () => T): T {
    this.#steps += size + 1;
    if (this.#steps > MAX_STEPS || ++this.#depth > MAX_CODE_DEPTH * 4) throw new AnalysisLimitError();
    const done = work();
    this.#depth--;
    return done;
  }

  conditionally<T>(work: () => T): T {
    this.conditionDepth++;
    const done = work();
    this.conditionDepth--;
    return done;
  }

  defineFunction(parameters: CodeToken[][], body: CodeToken[]): FunctionValue {
    const routine: FunctionValue = { kind: 'routine', parameters, body, scope: this.scope };
    if (!this.#running.has(body)) this.#uncalled.add(routine);
    return routine;
  }

  call(callee: CodeValue | undefined, args: CodeValue[]): CodeValue {
    const routine = asKind('routine', callee);
    if (routine) return this.#run(routine, args);
    const { name = '', receiver } = asKind('name', callee) ?? {};
    const behaviour = findLibraryHandler(this.language.calls, name);
    const given = receiver === undefined ? args : [receiver, ...args];
    if (behaviour) return behaviour(given, this) ?? UNKNOWN;
    for (const arg of given.flatMap((value) => [...(asKind('table', value)?.fields.values() ?? [value])])) {
      const file = asKind('file', arg);
      if (file) file.text += UNKNOWN;
      if (asKind('routine', arg)) this.conditionally(() => this.call(arg, []));
    }
    return UNKNOWN;
  }

  #run(routine: FunctionValue, args: CodeValue[]): CodeValue {
    this.#uncalled.delete(routine);
    if (this.#running.has(routine.body)) return UNKNOWN;
    const caller = this.scope;
    this.#running.add(routine.body);
    this.scope = new VariableScope(routine.scope);
    this.scope.variables.set('@_', [...args]);
    bindParameters(routine.parameters, args, this);
    this.result = UNKNOWN;
    evaluateBlock(routine.body, this);
    this.scope = caller;
    this.#running.delete(routine.body);
    return this.result;
  }
}
