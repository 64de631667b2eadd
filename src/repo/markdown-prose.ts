import MarkdownIt from 'markdown-it';
import type Token from 'markdown-it/lib/token.mjs';

export interface Prose {
  /** One for each line of the text, with code blocks emptied and comments taken out. */
  lines: string[];
  /** A fence or comment that is never closed, and so hides every line from this one (from 0) on. */
  unclosed?: { what: string; index: number };
}

/** Only the block structure matters here, and these rules can take quadratic time. */
const markdown = new MarkdownIt().disable(['reference', 'table', 'lheading']);

const SPAN_OR_COMMENT = /`[^`]*`|<!--.*?(-->|$)/g;

/** The text of a Markdown file that is meant to be read as it stands. */
export function proseOf(source: readonly string[]): Prose {
  const tokens: Token[] = [];
  markdown.block.parse(`${source.join('\n')}\n`, markdown, {}, tokens);
  const lines = [...source];
  let unclosed: Prose['unclosed'];
  for (const { type, map, content } of tokens) {
    if (!map || (type !== 'fence' && type !== 'code_block')) continue;
    const [start, end] = map;
    lines.fill('', start, end);
    const lacksEnd = type === 'fence' && content.split('\n').length === end - start;
    if (lacksEnd && end === source.length) unclosed = { what: 'code fence', index: start };
  }

  let openedAt: number | undefined;
  for (const [index, line] of lines.entries()) {
    const rest = openedAt === undefined ? line : /-->(.*)/.exec(source[index] as string)?.[1];
    if (rest !== undefined) openedAt = undefined;
    lines[index] = (rest ?? '').replace(SPAN_OR_COMMENT, (found, end) => {
      if (end === '') openedAt = index;
      return end === undefined ? found : '';
    });
  }
  return { lines, unclosed: openedAt === undefined ? unclosed : { what: 'comment', index: openedAt } };
}
