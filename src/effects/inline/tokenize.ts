import { UNKNOWN } from '../program-call.ts';
import { type CodeToken, isToken, MAX_CODE_DEPTH, makeGroup, makeToken, tokenMatcher } from './token.ts';

export interface QuoteSyntax {
  /** The opening delimiter, if it is a bracket; else the closing one. */
  delimiter: string;
  /** Backslashes stay as they are. */
  raw?: boolean;
  /** Opens code that runs to a `}`. */
  hole?: RegExp;
  /** A variable that is put in by its name alone, or a doubled brace that stands for one. */
  short?: RegExp;
  /** `edit` is a pattern and its replacement; `heredoc` is the lines up to the delimiter. */
  form?: 'command' | 'words' | 'pattern' | 'edit' | 'heredoc';
}

/** How a language spells things. Every pattern is sticky. */
export interface LexerRules {
  comment: RegExp;
  name: RegExp;
  quotes: [opening: RegExp, quote: (match: string[]) => QuoteSyntax][];
  /** A slash where a value should stand opens a pattern. */
  patterns?: boolean;
  /** Line breaks end statements: outside all brackets, or inside braces too. */
  lines?: 'outside' | 'braces';
}

const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '<': '>' };
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\n': '' };
const SPACE = /[^\S\n]+|\\\r?\n/y;
const NUMBER = /\d\w*(?:\.\d+)?/y;
const MARK = /\.\.\.|[=!]==?|=>|->|::|\?\.|\?\?|&&|\|\||<<|\+\+|--|\*\*|[-+*/.:<>|]=|[=!]~|./sy;
const PATTERN = /\/(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}\]|[^/\\\n]){1,1000}\/[a-z]*/y;
const CONTINUATION = /\s{0,200}(?:\??\.(?!\.)|[?+]\s|&&|\|\|)/y;
const expectsMore = tokenMatcher(', . = + += && || ? ?? => /');
const precedesValue = tokenMatcher('return if unless and or not split grep when while');

export const tokenizeCode = (code: string, lexicon: LexerRules): CodeToken[] => new Scanner(code, lexicon, 0).tokens();

class Scanner {
  #at = 0;
  /** Where the code goes on after the heredocs that this line opened. */
  #resume = 0;

  constructor(
    readonly code: string,
    readonly lexicon: LexerRules,
    private depth: number,
  ) {}

  tokens(closer?: string): CodeToken[] {
    // What is nested deeper, and all after it, goes unread.
    if (++this.depth > MAX_CODE_DEPTH) this.#at = this.code.length;
    const found: CodeToken[] = [];
    while (this.#at < this.code.length) {
      if (this.#take(SPACE) || this.#take(this.lexicon.comment)) continue;
      if (this.code[this.#at] === '\n') this.#lineBreak(found, closer);
      else {
        const next = this.#next(found.at(-1));
        if (closer && isToken(next, closer)) break;
        found.push(next);
      }
    }
    this.depth--;
    return found;
  }

  #peek(pattern: RegExp | undefined): RegExpExecArray | null {
    if (!pattern) return null;
    pattern.lastIndex = this.#at;
    return pattern.exec(this.code);
  }

  #take(pattern: RegExp | undefined): RegExpExecArray | null {
    const match = this.#peek(pattern);
    this.#at += match?.[0].length ?? 0;
    return match;
  }

  #lineBreak(found: CodeToken[], closer?: string): void {
    this.#at = Math.max(this.#at + 1, this.#resume);
    const { lines } = this.lexicon;
    const counts = closer ? lines === 'braces' && closer === '}' : lines;
    if (!counts || expectsMore(found.at(-1)) || this.#peek(CONTINUATION)) return;
    found.push({ ...makeToken('mark', ';'), indent: this.#take(/[ \t]*/y)?.[0].length });
  }

  #next(previous: CodeToken | undefined): CodeToken {
    for (const [opening, quote] of this.lexicon.quotes) {
      const match = this.#take(opening);
      if (match) return this.#quoted(quote(match));
    }
    const name = this.#take(NUMBER) ?? this.#take(this.lexicon.name);
    if (name) return makeToken('name', name[0]);
    const wantsValue = !previous || previous.type === 'mark' || precedesValue(previous);
    if (this.lexicon.patterns && wantsValue && this.#take(PATTERN)) return makeToken('string', UNKNOWN);
    const mark = this.#take(MARK)?.[0] ?? '';
    return '([{'.includes(mark) ? makeGroup(mark, this.tokens(CLOSERS[mark])) : makeToken('mark', mark);
  }

  #quoted(quote: QuoteSyntax): CodeToken {
    const { form, delimiter } = quote;
    if (form === 'heredoc') return this.#heredoc(quote);
    const text = this.#string(quote);
    if (form === 'edit')
      this.#string({ ...quote, delimiter: (CLOSERS[delimiter] && this.#take(/\s*(\S)/y)?.[1]) || delimiter });
    if (form === 'edit' || form === 'pattern') {
      this.#take(/[a-z]*/y);
      return makeToken('string', UNKNOWN);
    }
    if (form === 'command') return makeGroup('(', [makeToken('name', 'system'), makeGroup('(', [text])]);
    if (form !== 'words') return text;
    return makeGroup(
      '[',
      (text.text.match(/\S+/g) ?? []).flatMap((word) => [makeToken('string', word), makeToken('mark', ',')]),
    );
  }

  #heredoc(quote: QuoteSyntax): CodeToken {
    const start = Math.max(this.code.indexOf('\n', this.#at) + 1 || this.code.length, this.#resume);
    const ending = new RegExp(`^[ \\t]*${quote.delimiter}(?=[;),]*\\r?$)`, 'gm');
    ending.lastIndex = start;
    const end = ending.exec(this.code);
    this.#resume = end ? ending.lastIndex : this.code.length;
    return new Scanner(this.code.slice(start, end?.index), this.lexicon, this.depth).#string({
      ...quote,
      delimiter: UNKNOWN,
    });
  }

  #string({ delimiter, raw, hole, short }: QuoteSyntax): CodeToken {
    const closer = CLOSERS[delimiter] ?? delimiter;
    const parts: CodeToken[] = [];
    let text = '';
    const fill = (code: CodeToken[]) => {
      parts.push(makeToken('string', text), makeGroup('(', code));
      text = '';
    };
    for (let open = 1; this.#at < this.code.length; ) {
      if (this.code.startsWith(closer, this.#at) && --open === 0) break;
      const brief = this.#take(short)?.[0];
      if (brief === '{{' || brief === '}}') text += brief[0];
      else if (brief) fill([makeToken('name', brief.replace(/[{}]/g, ''))]);
      else if (this.#take(hole)) fill(this.tokens('}'));
      else {
        const char = this.code[this.#at++];
        if (char === delimiter && char !== closer) open++;
        text += char === '\\' ? unescaped(this.code[this.#at++] ?? '', raw) : char;
      }
    }
    this.#at += closer.length;
    return parts.length ? makeGroup('"', [...parts, makeToken('string', text)]) : makeToken('string', text);
  }
}

/** Escapes by number are rare in paths, and each language has its own. */
function unescaped(char: string, raw?: boolean): string {
  if (raw) return `\\${char}`;
  return ESCAPES[char] ?? (/[\dxu]/.test(char) ? UNKNOWN : /\w/.test(char) ? `\\${char}` : char);
}
