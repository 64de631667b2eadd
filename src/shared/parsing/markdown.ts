// Finds Markdown's structure: what is code, a comment or a heading. All other Markdown readers build on this.
import type MarkdownIt from 'markdown-it';
// The block parser alone loads in a fraction of the time of the whole library, which matters to a hook's start-up.
import ParserBlock from 'markdown-it/lib/parser_block.mjs';
import type Token from 'markdown-it/lib/token.mjs';

export interface Heading {
  title: string;
  level: number;
  /** `start` is the index of its line, and `end` that of the first line after it and any underline. */
  start: number;
  end: number;
  /** In a list or a quote. */
  nested: boolean;
}

export interface ParsedMarkdown {
  /** One for each line of the text, with front matter and code blocks emptied and comments taken out. */
  lines: string[];
  /** By index, each line that had a comment, with spaces in the comment's place so that columns are kept. */
  linesWithBlankedComments: ReadonlyMap<number, string>;
  headings: Heading[];
  /** A fence or comment that is never closed, and so hides every line from this one (from 0) on. */
  unclosed?: { what: string; index: number };
  /** Code blocks that may cover more than their writer meant, each with the line of the fence that is to blame. */
  doubtfulFences: { start: number; end: number; cause: number }[];
}

const FRONT_MATTER = /^\s*---[ \t]*\n(?:#[^\n]*\n)*[A-Za-z_][A-Za-z_-]*:.*?\n---[ \t]*(?![^\n])/s;
/** `##Title`, and a no-break space after the marks: not headings to Markdown, but meant as such. */
const NEAR_HEADING = /^( {0,3}#{1,6})(?:\xa0|(?=[A-Za-z\xc0-\uffff]))/gm;
/** Tags are disabled, because people write Markdown right after one such as `<details>`. Only comments stay HTML. */
const TAG = /<(?!!--)/g;
const UNDERLINE = /\n(?<!\n\n)[ >]*(?:=+|-+)[ \t]*\n/;
const HEADING_MARKS = /^[^#]*#+|\s#+\s*$/g;

/** Matches whichever starts first: a comment, an escape, a code span, or backticks that are never closed. */
const INLINE = /<!--(?:(?!<!--).)*?-->|(\\[\\`]|\\<(?=!)|(`+)(?!`).*?(?<!`)\2(?!`))|`+/gs;
/** A comment at the start of a line may be unclosed. Any other must close in its paragraph, or at the end of a line. */
const COMMENT = /<!--(?:(?<=^[ \t>]*<!--).*?(?:-->|(?!.)())|(?:(?!<!--|\n\n).)*?-->|(?:(?!<!--).)*?-->(?=[ \t]*$))/gms;

const blank = (text: string, filler: string): string => text.replace(/[^\n]/g, filler);

/** Overwrites each code span of a paragraph with backticks, so that its content is not taken for markup. */
export const maskCodeSpans = (paragraph: string): string =>
  paragraph.replace(INLINE, (found, literal) => (literal ? blank(found, '`') : found));

const WANTED_TOKENS = new Set(['fence', 'code_block', 'heading_open']);

/** Keeps only the tokens that are needed, to save memory: a long list has five for each line. */
class FilteredTokens extends Array<Token> {
  #last?: Token;

  override push(token: Token): number {
    // The parser sets a token's content after pushing it, so an inline token is examined at the next push.
    if (this.#last?.type === 'inline' && /<!--|-->/.test(this.#last.content)) super.push(this.#last);
    this.#last = token;
    return WANTED_TOKENS.has(token.type) ? super.push(token) : this.length;
  }
}

/** Code blocks, headings, and the text of each block that may hold a comment. */
function tokensOf(lines: string[]): Token[] {
  const text = `${lines.join('\n').replace(NEAR_HEADING, '$1 ').replace(TAG, '!')}\n`;
  const block = new ParserBlock();
  // `reference` and `table` can take quadratic time. The next two cost time on every line, so they run only if needed.
  block.ruler.disable(['reference', 'table']);
  if (!UNDERLINE.test(text)) block.ruler.disable('lheading');
  if (!text.includes('<!--')) block.ruler.disable('html_block');
  const tokens = new FilteredTokens();
  block.parse(text, { block, options: { html: true, maxNesting: 100 } } as unknown as MarkdownIt, {}, tokens);
  return tokens;
}

/** Removes the comments from `lines`, in place. In `paragraphs`, comment marks inside a code span do not count. */
function removeComments(lines: string[], paragraphs: [number, number][]) {
  const searched = [...lines];
  for (const [start, end] of paragraphs) {
    const paragraph = maskCodeSpans(lines.slice(start, end).join('\n'));
    for (const [at, line] of paragraph.split('\n').entries()) searched[start + at] = line;
  }
  let unclosed: ParsedMarkdown['unclosed'];
  const marked = searched.join('\n').replace(COMMENT, (comment: string, lacksEnd?: string) => {
    if (lacksEnd !== undefined) unclosed = { what: 'comment', index: lines.length - comment.split('\n').length };
    return blank(comment, '\0');
  });
  const blanked = new Map<number, string>();
  for (const [index, marks] of marked.split('\n').entries()) {
    if (!marks.includes('\0')) continue;
    const written = lines[index] as string;
    const pieces = [...marks.matchAll(/[^\0]+/g)].map(({ 0: { length }, index: at }) => written.slice(at, at + length));
    lines[index] = pieces.join('');
    blanked.set(index, marks.replace(/[^\0]+/g, () => pieces.shift() ?? '').replaceAll('\0', ' '));
  }
  return { blanked, unclosed };
}

const lacksEnd = ({ content, map }: Token) => !!map && content.split('\n').length === map[1] - map[0];

/**
 * Fences of one length do not nest: the inner one's end closes the outer, whose own end then opens another block.
 * From there on, and in a file whose last fence is left open, text and code may have changed places.
 */
function doubtfulAmong(fences: Token[], lastOpen?: number): ParsedMarkdown['doubtfulFences'] {
  let nested: number | undefined;
  return fences.flatMap((fence) => {
    const [start = 0, end = 0] = fence.map ?? [];
    const holdsOpener = new RegExp(`^[ \\t]*${fence.markup}+ ?\\w[^\`\\n]*$`, 'm').test(fence.content);
    if (holdsOpener) nested ??= start;
    const earlier = fence.info.trim() ? undefined : (nested ?? lastOpen);
    const cause = holdsOpener ? nested : (earlier ?? (lacksEnd(fence) ? start : undefined));
    return cause === undefined ? [] : { start, end, cause };
  });
}

/** Parses the lines of a Markdown file, given without line endings. */
export function parseMarkdown(source: readonly string[]): ParsedMarkdown {
  const hasFrontMatter = /^---\s*$/.test(source.find((line) => line.trim()) ?? '');
  const frontMatter = hasFrontMatter ? FRONT_MATTER.exec(source.join('\n'))?.[0] : undefined;
  const lines = [...source].fill('', 0, frontMatter?.split('\n').length ?? 0);

  let openFence: ParsedMarkdown['unclosed'];
  const paragraphs: [number, number][] = [];
  const headings: Heading[] = [];
  const fences: Token[] = [];
  for (const token of tokensOf(lines)) {
    const { type, map, tag, level } = token;
    if (!map) continue;
    const [start, end] = map;
    if (type === 'inline') {
      paragraphs.push(map);
    } else if (type === 'heading_open') {
      // Several lines above `---` were meant as a paragraph and a rule, not as a heading.
      if (end - start <= 2) headings.push({ title: '', level: Number(tag[1]), start, end, nested: level > 0 });
    } else {
      lines.fill('', start, end);
      if (type !== 'fence') continue;
      fences.push(token);
      if (lacksEnd(token) && end === source.length) openFence = { what: 'code fence', index: start };
    }
  }

  const comments = lines.some((line) => line.includes('<!--')) ? removeComments(lines, paragraphs) : undefined;
  for (const heading of headings) {
    const line = lines[heading.start] as string;
    heading.title = line.replace(heading.end - heading.start > 1 ? /^[\s>]+/ : HEADING_MARKS, '').trim();
  }
  return {
    lines,
    linesWithBlankedComments: comments?.blanked ?? new Map(),
    headings: headings.filter(({ start }) => lines[start]?.trim()),
    unclosed: comments?.unclosed ?? openFence,
    doubtfulFences: doubtfulAmong(fences, openFence?.index),
  };
}
