import { MAX_DEPTH, nestingLimitError } from '../limits.ts';
import { Scanner } from '../scanner.ts';

/** A part of a word. Parts with no space between them make one word. */
export type PowerShellWordPart =
  | { type: 'bare' | 'text' | 'variable' | 'splat' | 'type'; text: string }
  | { type: 'string'; parts: PowerShellWordPart[] }
  | { type: 'group' | 'block' | 'table' | 'index'; body: PowerShellToken[] }
  | { type: 'member'; text: string; args?: PowerShellToken[] };

/** A word, or a symbol such as `|`. A line break becomes `;`. */
export type PowerShellToken = PowerShellWordPart[] | string;

const SPACE = /[^\S\r\n]+|`\r?\n|<#[\s\S]*?(?:#>|$)|#[^\r\n]*/y;
const SYMBOL = /[\d*]?>&\d|[\d*]?>>?|&&|\|\||\+?=|[|;,&\r\n)}]/y;
const VARIABLE = /\$(?:\{([^}]*)\}|((?:\w+:(?=\w))?\w+|[?$^]))/y;
const MEMBER = /(?:\.|::)(\w+)/y;
const TYPE = /\[([a-z][\w.]*)(?:\[\])?\]/iy;
const WORD_END = /[\s|;,&)}]|`\r?\n/y;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', 0: '' };
const GROUPS = { '(': 'group', '$(': 'group', '@(': 'group', '{': 'block', '@{': 'table' } as const;
const CONTINUES_LINE = new Set(['|', '&&', '||', ',', '=', '+=']);
const KEYWORD = /^(if|elseif|else|foreach|for|while|do|switch|try|catch|finally|param|%|\?)$/i;

export const tokenizePowerShell = (text: string): PowerShellToken[] => new Tokenizer(text).tokens();

class Tokenizer extends Scanner {
  #depth = 0;

  tokens(closer?: string, inTable = false): PowerShellToken[] {
    if (this.#depth++ > MAX_DEPTH) throw nestingLimitError();
    const found: PowerShellToken[] = [];
    while (this.at < this.text.length) {
      if (this.take(SPACE)) continue;
      const symbol = closer === ']' && this.take(/]/y) ? ']' : this.take(SYMBOL)?.[0];
      if (closer && symbol === closer) break;
      if (!symbol) found.push(this.#word(closer === ']' ? /]/y : inTable ? /=/y : undefined));
      else if (!'\r\n'.includes(symbol)) found.push(symbol);
      else if (!CONTINUES_LINE.has(found.at(-1) as string) && !this.peek(/\s{0,200}[|{]/y)) found.push(';');
    }
    this.#depth--;
    return found;
  }

  #word(end?: RegExp): PowerShellWordPart[] {
    let isBare = false;
    const parts: PowerShellWordPart[] = [];
    while (this.at < this.text.length && !this.peek(WORD_END) && !(end && this.peek(end))) {
      const last = parts.at(-1);
      isBare ||= last?.type === 'bare';
      const isValue = last && !isBare;
      if (last?.type === 'block' || (isValue && this.peek(/\+?=|>/y))) break;
      if (last && this.peek(/[({]/y) && this.#endsBeforeBracket(parts)) break;
      const part = (isValue && this.#suffix()) || this.#part(!last);
      if (part.type === 'bare' && last?.type === 'bare') last.text += part.text;
      else parts.push(part);
    }
    return parts;
  }

  /** `HEAD@{1}` is one word, and `if(`, `Get-Item(` and `){` are two. */
  #endsBeforeBracket([first, second]: PowerShellWordPart[]): boolean {
    if (first?.type === 'type') return false;
    return this.text[this.at] === '(' || first?.type !== 'bare' || (!second && KEYWORD.test(first.text));
  }

  #suffix(): PowerShellWordPart | undefined {
    const text = this.take(MEMBER)?.[1];
    if (text) return { type: 'member', text, args: this.take(/\(/y) ? this.tokens(')') : undefined };
    return this.take(/\[/y) ? { type: 'index', body: this.tokens(']') } : undefined;
  }

  #part(isFirst: boolean): PowerShellWordPart {
    const hereQuote = this.take(/@(["'])[^\S\r\n]*(?=\r?\n)/y)?.[1];
    if (hereQuote) return this.#hereString(hereQuote);
    const single = this.take(/'([^']*(?:''[^']*)*)'?/y);
    if (single) return { type: 'text', text: single[1]?.replaceAll("''", "'") ?? '' };
    if (this.take(/"/y)) return this.#string(/"(?!")/y, /"(")/y);
    const opening = this.take(isFirst ? /[$@]?\(|@?\{/y : /\$?\(/y)?.[0] as keyof typeof GROUPS | undefined;
    if (opening)
      return { type: GROUPS[opening], body: this.tokens(opening.endsWith('(') ? ')' : '}', opening === '@{') };
    const type = isFirst && this.take(TYPE)?.[1];
    if (type) return { type: 'type', text: type };
    const splat = isFirst && this.take(/@(\w+)(?=\s|$|[;|)}])/y)?.[1];
    if (splat) return { type: 'splat', text: splat };
    const escaped = this.take(/`(.)/sy)?.[1];
    return this.#variable() ?? { type: 'bare', text: escaped ?? this.take(/\{[^\s}]{0,100}\}|\w+|./sy)?.[0] ?? '' };
  }

  #variable(): PowerShellWordPart | undefined {
    const [, braced, plain] = this.take(VARIABLE) ?? [];
    const text = braced ?? plain;
    return text === undefined ? undefined : { type: 'variable', text };
  }

  #hereString(quote: string): PowerShellWordPart {
    const start = this.at;
    const part = quote === '"' ? this.#string(/\r?\n"@/y) : undefined;
    if (part?.type === 'string') {
      const [first] = part.parts;
      if (first?.type === 'text') first.text = first.text.replace(/^\r?\n/, '');
      return part;
    }
    const end = this.text.indexOf("\n'@", start);
    this.at = end < 0 ? this.text.length : end + 3;
    return { type: 'text', text: this.text.slice(start, end < 0 ? undefined : end).replace(/^\r?\n|\r$/g, '') };
  }

  #string(end: RegExp, doubled?: RegExp): PowerShellWordPart {
    const parts: PowerShellWordPart[] = [];
    while (this.at < this.text.length && !this.take(end)) {
      const part = this.take(/\$\(/y) ? ({ type: 'group', body: this.tokens(')') } as const) : this.#variable();
      const last = parts.at(-1);
      if (part) parts.push(part);
      else if (last?.type === 'text') last.text += this.#character(doubled);
      else parts.push({ type: 'text', text: this.#character(doubled) });
    }
    return { type: 'string', parts };
  }

  #character(doubled?: RegExp): string {
    const escaped = this.take(/`(.)/sy)?.[1];
    return escaped ? (ESCAPES[escaped] ?? escaped) : (this.take(doubled)?.[1] ?? this.text[this.at++] ?? '');
  }
}

/** The text of a word that has no quotes or variables, in lower case. */
export function bareText(token: PowerShellToken | undefined): string | undefined {
  const [part, more] = Array.isArray(token) ? token : [];
  return part?.type === 'bare' && !more ? part.text.toLowerCase() : undefined;
}

/** The non-empty runs of tokens between these symbols. */
export function splitAt(tokens: PowerShellToken[], ...symbols: string[]): PowerShellToken[][] {
  const runs: PowerShellToken[][] = [[]];
  for (const token of tokens) {
    if (symbols.includes(token as string)) runs.push([]);
    else runs.at(-1)?.push(token);
  }
  return runs.filter((run) => run.length);
}
