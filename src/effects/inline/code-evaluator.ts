import { getOwnProperty } from '../../shared/own-property.ts';
import { AnalysisLimitError, MAX_DEPTH } from '../limits.ts';
import { UNKNOWN } from '../program-call.ts';
import { bindParameters } from './bindings.ts';
import type { EffectSink } from './effect-sink.ts';
import type { Language } from './language.ts';
import { evaluateBlock } from './statements.ts';
import { type CodeToken, splitOnCommas, tokenMatcher } from './token.ts';
import { tokenizeCode } from './tokenize.ts';
import { asKind, type CodeValue, type FunctionValue, VariableScope } from './values.ts';

const MAX_STEPS = 1_000_000;

/** Interprets code as far as its values can be known without running it, and reports what it would do to `sink`. */
export class CodeEvaluator {
  scope = new VariableScope();
  /** How many enclosing conditions have an unknown outcome. */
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
    const { lexer, normalizeSyntax = (tokens) => tokens } = this.language;
    try {
      evaluateBlock(normalizeSyntax(tokenizeCode(code, lexer)), this);
      // Methods and callbacks may be called in ways that cannot be followed, so assume that each function runs.
      for (const fn of this.#uncalled) this.conditionally(() => this.call(fn, []));
    } catch (error) {
      if (!(error instanceof AnalysisLimitError)) throw error;
    }
  }

  /** Runs `work`, counting `size` steps and one level of depth. Throws `AnalysisLimitError` past a limit. */
  withinLimits<T>(size: number, work: () => T): T {
    this.#steps += size + 1;
    if (this.#steps > MAX_STEPS || ++this.#depth > MAX_DEPTH * 4) throw new AnalysisLimitError();
    const result = work();
    this.#depth--;
    return result;
  }

  /** Runs code that may or may not run in reality. */
  conditionally<T>(work: () => T): T {
    this.conditionDepth++;
    const result = work();
    this.conditionDepth--;
    return result;
  }

  defineFunction(parameters: CodeToken[][], body: CodeToken[]): FunctionValue {
    const fn: FunctionValue = { kind: 'function', parameters, body, scope: this.scope };
    if (!this.#running.has(body)) this.#uncalled.add(fn);
    return fn;
  }

  /** Defines a function from tokens of the form `keyword name (parameters) {body}`. */
  defineFunctionFrom(tokens: CodeToken[]): FunctionValue {
    const parameters = splitOnCommas(tokens.find(tokenMatcher('('))?.items ?? []);
    return this.defineFunction(parameters, tokens.at(-1)?.items ?? []);
  }

  /** Calls a function of the code, or a library's. An unknown callee may write to or call any of its arguments. */
  call(callee: CodeValue | undefined, args: CodeValue[]): CodeValue {
    const fn = asKind('function', callee);
    if (fn) return this.#run(fn, args);
    const { name = '', receiver } = asKind('name', callee) ?? {};
    const handler = getOwnProperty(this.language.calls, name);
    const allArgs = receiver === undefined ? args : [receiver, ...args];
    if (handler) return handler(allArgs, this) ?? UNKNOWN;
    for (const arg of allArgs.flatMap((value) => [...(asKind('table', value)?.fields.values() ?? [value])])) {
      const file = asKind('file', arg);
      if (file) file.text += UNKNOWN;
      if (asKind('function', arg)) this.conditionally(() => this.call(arg, []));
    }
    return UNKNOWN;
  }

  #run(fn: FunctionValue, args: CodeValue[]): CodeValue {
    this.#uncalled.delete(fn);
    if (this.#running.has(fn.body)) return UNKNOWN;
    const caller = this.scope;
    this.#running.add(fn.body);
    this.scope = new VariableScope(fn.scope);
    this.scope.variables.set('@_', [...args]);
    bindParameters(fn.parameters, args, this);
    this.result = UNKNOWN;
    evaluateBlock(fn.body, this);
    this.scope = caller;
    this.#running.delete(fn.body);
    return this.result;
  }
}
