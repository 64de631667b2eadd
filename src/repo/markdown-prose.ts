import MarkdownIt from 'markdown-it';
import type Token from 'markdown-it/lib/token.mjs';

export interface Prose {
  /** One for each line of the text, with code blocks emptied and comments taken out. */
  lines: string[];
  /** By index, the lines that lost a comment, with blanks in its place. */
  blanked: ReadonlyMap<number, string>;
  /** A fence or comment that is never closed, and so hides every line from this one (from 0) on. */
  unclosed?: { what: string; index: number };
}

/** Only the block structure matters here, and these rules can take quadratic time. */
const markdown = new MarkdownIt().disable(['reference', 'table', 'lheading']);

const SPAN_OR_COMMENT = /`[^`]*`|<!--.*?(-->|$)/gs;

/** Keeps no other token, as a long list has five for each line. */
class CodeBlocks extends Array<Token> {
  override push(token: Token): number {
    return token.type === 'fence' || token.type === 'code_block' ? super.push(token) : this.length;
  }
}

/** The text of a Markdown file that is meant to be read as it stands. */
export function proseOf(source: readonly string[]): Prose {
  const tokens = new CodeBlocks();
  markdown.block.parse(`${source.join('\n')}\n`, markdown, {}, tokens);
  const lines = [...source];
  let unclosed: Prose['unclosed'];
  for (const { type, map, content } of tokens) {
    if (!map) continue;
    const [start, end] = map;
    lines.fill('', start, end);
    const lacksEnd = type === 'fence' && content.split('\n').length === end - start;
    if (lacksEnd && end === source.length) unclosed = { what: 'code fence', index: start };
  }

  let openedAt: number | undefined;
  const blanked = new Map<number, string>();
  for (const [index, line] of lines.entries()) {
    const rest = openedAt === undefined ? line : /-->(.*)/s.exec(source[index] as string)?.[1];
    if (rest !== undefined) openedAt = undefined;
    const withComments = (shown: (comment: string) => string) =>
      (rest ?? '').replace(SPAN_OR_COMMENT, (found, end) => {
        if (end === '') openedAt = index;
        return end === undefined ? found : shown(found);
      });
    const written = source[index] as string;
    lines[index] = withComments(() => '');
    if (lines[index] && lines[index] !== written) {
      blanked.set(index, withComments(({ length }) => ' '.repeat(length)).padStart(written.length));
    }
  }
  return { lines, blanked, unclosed: openedAt === undefined ? unclosed : { what: 'comment', index: openedAt } };
}
