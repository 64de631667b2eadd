// Tells code from comments and strings, and pairs brackets. That is enough to find tests in any language, and needs no parser.
import { extname } from 'node:path';
import { lazy } from '../../../shared/lazy.ts';

/** Offsets into a `SourceText`. The end is exclusive. */
export interface Span {
  start: number;
  end: number;
}

const SLASH_COMMENT = String.raw`//.*|/\*[\s\S]*?(?:\*/|$(?![\s\S]))`;
const HASH_COMMENT = String.raw`(?<![$\w{])#(?!\[).*`;
const TRIPLE = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''`;
const DOUBLE = String.raw`"(?:[^"\\\n]|\\[\s\S])*"`;
const QUOTED = String.raw`${DOUBLE}|'(?:[^'\\\n]|\\.)*'`;
const TEMPLATE = String.raw`\x60(?:[^\x60\\]|\\[\s\S])*\x60`;
const REGEX = String.raw`/(?<=(?:[(,=:[!&|?]\s{0,40}|return |=> )/)(?![/*>])(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`;
const RUST_STRING = String.raw`r#"[\s\S]*?"#|r##"[\s\S]*?"##|\br"[^"]*"|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.)'`;
/** A string that stands alone. One that is an argument, or that holds a doctest, is data. */
const DOCSTRING = String.raw`^(?=[ \t]*[ru]?(?:"""|'''))(?<![(,[=\\+%]\s*)[ \t]*[ru]?(?:"""(?:(?!>>>|""")[\s\S])*"""|'''(?:(?!>>>|''')[\s\S])*''')`;
/** What a Go example must print. It is written as a comment, but is the example's assertion. */
const GO_OUTPUT = String.raw`// ?(?:Unordered o|O)utput:.*(?:\n[ \t]*//.*)*\n`;

export const JAVASCRIPT = 'js jsx mjs cjs ts tsx mts cts vue svelte';

const SYNTAXES: [extensions: string, comment: string, string: string][] = [
  [JAVASCRIPT, SLASH_COMMENT, `${QUOTED}|${TEMPLATE}|${REGEX}`],
  ['go', `(?!${GO_OUTPUT})(?:${SLASH_COMMENT})`, String.raw`${GO_OUTPUT}|${QUOTED}|\x60[^\x60]*\x60`],
  ['rs zig', SLASH_COMMENT, RUST_STRING],
  ['java kt kts scala groovy cs fs swift dart c h cc cpp cxx hpp m mm d sol', SLASH_COMMENT, `${TRIPLE}|${QUOTED}`],
  ['php', `${SLASH_COMMENT}|${HASH_COMMENT}`, QUOTED],
  ['py', `${HASH_COMMENT}|${DOCSTRING}`, `${TRIPLE}|${QUOTED}`],
  ['rb', String.raw`${HASH_COMMENT}|^=begin[\s\S]*?^=end`, QUOTED],
  ['sh bash zsh bats pl t r jl nim cr ps1 feature robot hurl hcl', HASH_COMMENT, QUOTED],
  ['ex exs', HASH_COMMENT, `${TRIPLE}|${QUOTED}`],
  ['sql lua hs elm', String.raw`--.*|/\*[\s\S]*?\*/|\{-[\s\S]*?-\}`, QUOTED],
  ['clj cljs cljc el lisp scm rkt', ';.*', DOUBLE],
  ['erl', '%.*', DOUBLE],
];

const CONTINUES_STATEMENT = /[.{?|&]|->|(?:end|else|elif|elsif|except|finally|catch|rescue|ensure|where|throws)\b/y;
const DECORATOR_NAME = /(?:@[\w.:-]+ ?|@tag .*)$/;

/** The match of a sticky pattern that begins at this offset. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Three views of one file, in which an offset means the same place. */
export class SourceText {
  private constructor(
    readonly extension: string,
    readonly text: string,
    /** With spaces in place of comments. */
    readonly code: string,
    /** Also with `"___"` in place of each string, line breaks included. */
    readonly shape: string,
  ) {}

  /** Undefined if the file is not in a known programming language. */
  static of(path: string, source: string): SourceText | undefined {
    const text = source.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    const extension = extname(path).slice(1).toLowerCase() || (text.startsWith('#!') ? 'sh' : '');
    const [, comment, string] = SYNTAXES.find(([names]) => names.split(' ').includes(extension)) ?? [];
    if (!comment) return undefined;
    let code = '';
    let copied = 0;
    const shape = text.replace(new RegExp(`(${comment})|${string}`, 'gm'), (found, isComment, at) => {
      if (!isComment) return `"${'_'.repeat(found.length - 2)}"`;
      const blank = found.replace(/[^\n]+/g, (line) => ' '.repeat(line.length));
      code += text.slice(copied, at) + blank;
      copied = at + found.length;
      return blank;
    });
    return new SourceText(extension, text, code + text.slice(copied), shape);
  }

  /** For each bracket, its partner's offset plus one. Zero for one without a partner, so that a stray bracket does little harm. */
  readonly #partners = lazy(() => {
    const { shape } = this;
    const partners = new Int32Array(shape.length);
    const open: Record<'round' | 'square' | 'curly', number[]> = { round: [], square: [], curly: [] };
    const close = (opener: number | undefined, closer: number) => {
      if (opener === undefined) return;
      partners[opener] = closer + 1;
      partners[closer] = opener + 1;
    };
    for (let at = 0; at < shape.length; at++) {
      const char = shape[at];
      if (char === '(') open.round.push(at);
      else if (char === ')') close(open.round.pop(), at);
      else if (char === '{') open.curly.push(at);
      else if (char === '}') close(open.curly.pop(), at);
      else if (char === '[') open.square.push(at);
      else if (char === ']') close(open.square.pop(), at);
    }
    return partners;
  });

  readonly #lineStarts = lazy(() => [0, ...Array.from(this.code.matchAll(/\n/g), ({ index }) => index + 1)]);

  /** From 1. */
  lineOf(at: number): number {
    const starts = this.#lineStarts();
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] as number) <= at) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  /** The offset after the character here or, if it opens a bracket, after the whole bracket. */
  after(at: number): number {
    return Math.max(this.#partners()[at] ?? 0, at + 1);
  }

  skipSpace(at: number): number {
    let next = at;
    while (this.shape.charCodeAt(next) <= 32) next++;
    return next;
  }

  trimEnd(end: number): number {
    let at = end;
    while (this.shape.charCodeAt(at - 1) <= 32) at--;
    return at;
  }

  /** Where a sticky pattern first matches outside any bracket that opens in the span. Failing that, the span's end. */
  find(pattern: RegExp, start: number, end = this.shape.length): number {
    for (let at = start; at < end; at = this.after(at)) {
      pattern.lastIndex = at;
      if (pattern.test(this.shape)) return at;
    }
    return end;
  }

  /** The code with `""` for each string, for patterns that must not match inside one. */
  withoutStrings({ start, end }: Span): string {
    return this.shape.slice(start, end).replace(/"_*"/g, '""');
  }

  /** The end of the statement that begins here: a semicolon, or the last line that is bracketed or indented under it. */
  endOfStatement(start: number, limit = this.shape.length): number {
    const { shape } = this;
    let lineStart = start;
    while (shape[lineStart - 1] === ' ' || shape[lineStart - 1] === '\t') lineStart--;
    const indent = start - lineStart;
    let isFirstLine = true;
    for (let at = start; at < limit; at = this.after(at)) {
      const char = shape[at];
      if (char === '}' || (char === ';' && isFirstLine && !/^(?:async |def )/.test(shape.slice(start, start + 6))))
        return this.trimEnd(at);
      if (char !== '\n') continue;
      const next = this.skipSpace(at);
      const nextIndent = next - shape.lastIndexOf('\n', next - 1) - 1;
      if (nextIndent < indent || (nextIndent === indent && !matchAt(CONTINUES_STATEMENT, shape, next)))
        return this.trimEnd(at);
      isFirstLine = false;
      at = next - 1;
    }
    return this.trimEnd(limit);
  }

  /** Where the decorators, annotations or attributes before this offset begin. */
  startOfDecorators(start: number): number {
    for (let first = start; ; ) {
      const end = this.trimEnd(first);
      const last = this.shape[end - 1];
      const opener = last === ')' || last === ']' ? (this.#partners()[end - 1] ?? 0) - 1 : end;
      const before = this.shape.slice(Math.max(0, opener - 100), Math.max(0, opener));
      const prefix = (last === ']' ? this.#attributePrefix(before) : DECORATOR_NAME.exec(before))?.[0];
      if (opener < 0 || prefix === undefined) return first;
      first = opener - prefix.length;
    }
  }

  #attributePrefix(before: string) {
    return (this.extension === 'cs' ? /$/ : /#$/).exec(before);
  }

  /** Where the declaration under the decorators at this offset begins. */
  endOfDecorators(start: number): number {
    const decorator = this.extension === 'cs' ? /(?=\[)/y : /@[\w.:]+(?: (?=\())?|#(?=\[)/y;
    for (let at = start; ; ) {
      const name = matchAt(decorator, this.shape, at)?.[0];
      if (name === undefined) return at;
      at += name.length;
      at = this.skipSpace(/[([]/.test(this.shape.charAt(at)) ? this.after(at) : at);
    }
  }
}
