import { MAX_DEPTH } from '../limits.ts';
import { UNKNOWN } from '../program-call.ts';
import { Scanner } from '../scanner.ts';
import { type CodeToken, isToken, makeGroup, makeToken, tokenMatcher } from './token.ts';

export interface QuoteSyntax {
  /** The opening delimiter, if it is a bracket; else the closing one. */
  delimiter: string;
  /** Backslashes stay as they are. */
  raw?: boolean;
  /** Starts an interpolated expression, which ends at a `}`. */
  interpolation?: RegExp;
  /** A variable that is interpolated without braces, such as `$name`, or an escaped brace, `{{` or `}}`. */
  shortInterpolation?: RegExp;
  /** `edit` is a pattern and its replacement; `heredoc` is the lines up to the delimiter. */
  form?: 'command' | 'words' | 'pattern' | 'edit' | 'heredoc';
}

/** A language's lexical syntax. Every pattern must have the sticky flag. */
export interface LexerRules {
  comment: RegExp;
  name: RegExp;
  quotes: [opening: RegExp, quote: (match: string[]) => QuoteSyntax][];
  /** It has regular expression literals: a slash where a value is expected starts one. */
  patterns?: boolean;
  /** Where line breaks end statements: only outside all brackets, or inside braces too. */
  lines?: 'outside' | 'braces';
}

const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '<': '>' };
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };
const SPACE = /[^\S\n]+|\\\r?\n/y;
const NUMBER = /\d\w*(?:\.\d+)?/y;
const SYMBOL = /\.\.\.|[=!]==?|=>|->|::|\?\.|\?\?|&&|\|\||<<|\+\+|--|\*\*|[-+*/.:<>|]=|[=!]~|./sy;
const PATTERN = /\/(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n]){1,1000}\/[a-z]*/y;
const CONTINUATION = /\s{0,200}(?:\??\.(?!\.)|[?+]\s|&&|\|\|)/y;
const expectsMore = tokenMatcher(', . = + += && || ? ?? => /');
const precedesValue = tokenMatcher('return if unless and or not split grep when while');

/** The strings that Perl, PHP and Ruby share: raw single quotes, double quotes, backticks and heredocs. */
export const shellStyleQuotes = (heredoc: RegExp, syntax: Partial<QuoteSyntax>): LexerRules['quotes'] => [
  [/'/y, () => ({ delimiter: "'", raw: true })],
  [/["`]/y, ([delimiter = '']) => ({ delimiter, ...syntax, form: delimiter === '`' ? 'command' : undefined })],
  [
    heredoc,
    ([, quote, delimiter = '']) => ({ delimiter, form: 'heredoc', ...(quote === "'" ? { raw: true } : syntax) }),
  ],
];

export const tokenizeCode = (text: string, lexer: LexerRules): CodeToken[] => new Tokenizer(text, lexer, 0).tokens();

class Tokenizer extends Scanner {
  /** Where the code continues after the heredocs that this line opened. */
  #resume = 0;

  constructor(
    text: string,
    readonly lexer: LexerRules,
    private depth: number,
  ) {
    super(text);
  }

  tokens(closer?: string): CodeToken[] {
    // Past the depth limit, the rest of the code is skipped.
    if (++this.depth > MAX_DEPTH) this.at = this.text.length;
    const found: CodeToken[] = [];
    while (this.at < this.text.length) {
      if (this.take(SPACE) || this.take(this.lexer.comment)) continue;
      if (this.text[this.at] === '\n') this.#lineBreak(found, closer);
      else {
        const next = this.#next(found.at(-1));
        if (closer && isToken(next, closer)) break;
        found.push(next);
      }
    }
    this.depth--;
    return found;
  }

  #lineBreak(found: CodeToken[], closer?: string): void {
    this.at = Math.max(this.at + 1, this.#resume);
    const { lines } = this.lexer;
    const endsStatement = closer ? lines === 'braces' && closer === '}' : lines;
    if (!endsStatement || expectsMore(found.at(-1)) || this.peek(CONTINUATION)) return;
    found.push({ ...makeToken('symbol', ';'), indent: this.take(/[ \t]*/y)?.[0].length });
  }

  #next(previous: CodeToken | undefined): CodeToken {
    for (const [opening, quote] of this.lexer.quotes) {
      const match = this.take(opening);
      if (match) return this.#quoted(quote(match));
    }
    const name = this.take(NUMBER) ?? this.take(this.lexer.name);
    if (name) return makeToken('name', name[0]);
    const wantsValue = !previous || previous.type === 'symbol' || precedesValue(previous);
    if (this.lexer.patterns && wantsValue && this.take(PATTERN)) return makeToken('string', UNKNOWN);
    const symbol = this.take(SYMBOL)?.[0] ?? '';
    return '([{'.includes(symbol) ? makeGroup(symbol, this.tokens(CLOSERS[symbol])) : makeToken('symbol', symbol);
  }

  #quoted(quote: QuoteSyntax): CodeToken {
    const { form, delimiter } = quote;
    if (form === 'heredoc') return this.#heredoc(quote);
    const text = this.#string(quote);
    if (form === 'edit')
      this.#string({ ...quote, delimiter: (CLOSERS[delimiter] && this.take(/\s*(\S)/y)?.[1]) || delimiter });
    if (form === 'edit' || form === 'pattern') {
      this.take(/[a-z]*/y);
      return makeToken('string', UNKNOWN);
    }
    if (form === 'command') return makeGroup('(', [makeToken('name', 'system'), makeGroup('(', [text])]);
    if (form !== 'words') return text;
    const words = (text.text.match(/\S+/g) ?? []).map((word) => makeToken('string', word));
    const items = words.flatMap((word) => [word, makeToken('symbol', ',')]);
    return makeGroup('[', items);
  }

  #heredoc(quote: QuoteSyntax): CodeToken {
    const start = Math.max(this.text.indexOf('\n', this.at) + 1 || this.text.length, this.#resume);
    const ending = new RegExp(`^[ \\t]*${quote.delimiter}(?=[;),]*\\r?$)`, 'gm');
    ending.lastIndex = start;
    const end = ending.exec(this.text);
    this.#resume = end ? ending.lastIndex : this.text.length;
    const body = new Tokenizer(this.text.slice(start, end?.index), this.lexer, this.depth);
    return body.#string({ ...quote, delimiter: UNKNOWN });
  }

  #string({ delimiter, raw, interpolation, shortInterpolation }: QuoteSyntax): CodeToken {
    const closer = CLOSERS[delimiter] ?? delimiter;
    const parts: CodeToken[] = [];
    let text = '';
    const interpolate = (tokens: CodeToken[]) => {
      parts.push(makeToken('string', text), makeGroup('(', tokens));
      text = '';
    };
    for (let open = 1; this.at < this.text.length; ) {
      if (this.text.startsWith(closer, this.at) && --open === 0) break;
      const variable = this.take(shortInterpolation)?.[0];
      if (variable === '{{' || variable === '}}') text += variable[0];
      else if (variable) interpolate([makeToken('name', variable.replace(/[{}]/g, ''))]);
      else if (this.take(interpolation)) interpolate(this.tokens('}'));
      else {
        const char = this.text[this.at++];
        if (char === delimiter && char !== closer) open++;
        text += char === '\\' ? decodeEscape(this.text[this.at++] ?? '', raw) : char;
      }
    }
    this.at += closer.length;
    return parts.length ? makeGroup('"', [...parts, makeToken('string', text)]) : makeToken('string', text);
  }
}

/** Numeric escapes count as unknown: they are rare in paths, and differ between languages. */
function decodeEscape(char: string, raw?: boolean): string {
  if (raw) return `\\${char}`;
  return ESCAPES[char] ?? (/[\dxu]/.test(char) ? UNKNOWN : /\w/.test(char) ? `\\${char}` : char);
}
