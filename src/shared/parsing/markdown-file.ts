import { decodeUtf8 } from '../files.ts';
import { splitLines } from '../text.ts';
import { type ParsedMarkdown, parseMarkdown } from './markdown.ts';

/** Titles match whatever their letter case, emphasis, punctuation or numbering. */
const keyOf = (title: string): string => title.toLowerCase().replace(/^[\d.)]+\s|[^\p{L}\p{N}+#]/gu, '');

/** A Markdown file that is edited in place. Every byte outside an edit survives, valid UTF-8 or not. */
export class MarkdownFile {
  /** The bytes decoded as Latin-1, which maps each byte to one character and back. */
  #raw: string;
  readonly #eol: string;

  constructor(bytes: Buffer) {
    this.#raw = bytes.toString('latin1');
    this.#eol = /\r\n?|\n/.exec(this.#raw)?.[0] ?? '\n';
  }

  get bytes(): Buffer {
    return Buffer.from(this.#raw, 'latin1');
  }

  /** The lines as written, without line endings. */
  lines(): string[] {
    return splitLines(decodeUtf8(this.bytes));
  }

  parse(): ParsedMarkdown {
    return parseMarkdown(this.lines());
  }

  /** The lines from after a heading up to the next heading of any level, as indexes. */
  section(title: string): { level: number; start: number; end: number } | undefined {
    const { headings, lines } = this.parse();
    const at = headings.findIndex((heading) => !heading.nested && keyOf(heading.title) === keyOf(title));
    const found = headings[at];
    return found && { level: found.level, start: found.end, end: headings[at + 1]?.start ?? lines.length };
  }

  /** Removes the lines with these indexes, and puts those to `add` before the line that had the index `at`. */
  edit({ remove = [], at = 0, add = [] }: { remove?: number[]; at?: number; add?: string[] }): void {
    const lines: string[] = this.#raw.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
    for (const index of remove) lines[index] = '';
    const lead = lines.slice(0, at).join('');
    const missingEnd = add.length && /[^\r\n]/.test(lead.slice(-1)) ? '\n' : '';
    this.#raw = lead + this.#encode(missingEnd + add.map((line) => `${line}\n`).join('')) + lines.slice(at).join('');
  }

  /** Replaces the one occurrence of `old`. True if it did so now or `text` is there already, otherwise false. */
  replace(old: string, text: string): boolean {
    const [from, to] = [this.#encode(old), this.#encode(text)];
    const parts = this.#raw.split(from);
    if (this.#raw.includes(to) && (parts.length === 1 || to.includes(from))) return true;
    if (parts.length === 2) this.#raw = parts.join(to);
    return parts.length === 2;
  }

  #encode(text: string): string {
    return Buffer.from(text.replace(/\r\n?|\n/g, this.#eol)).toString('latin1');
  }
}
