// Reads Markdown as a flat list of headings, list items, table rows and paragraphs.
import { splitLines } from '../text.ts';
import { parseMarkdown } from './markdown.ts';

export interface MarkdownBlock {
  kind: 'heading' | 'item' | 'row' | 'paragraph';
  /** On one line, without markers or emphasis. A row keeps the bars between its cells. */
  text: string;
  /** From 1. */
  line: number;
  /** A heading's level, else the indent. */
  depth: number;
  /** An item's bullet or number, as written. */
  marker?: string;
}

/** Looser than Markdown, as word processors and people write bullets in many ways. */
const MARKER = /^(?:(?:[-*+–—]|\(?(?:\d{1,9}|[a-z])[.)])\s+|[•◦‣·]\s*|-(?=\p{Lu}|\*\*))+/u;
const BOX = /^\[[ xX~-]?\]\s+/;
const RULE = /^[-=*_|:\s]+$/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[-|:\s]+$/;
const EMPHASIS = /\*{2,}|(?<![\p{L}\p{N}_*])[*_]{1,3}(?=\S)|(?<=\S)[*_]{1,3}(?![\p{L}\p{N}_*])/gu;

const plainText = (text: string): string =>
  text
    .replace(/\\(?=[-_*.[\]()#])/g, '')
    .replace(/[\u2010\u2011]/g, '-')
    .replace(EMPHASIS, '')
    .replace(/\[([^[\]]*)\]\([^\s()]*\)/g, '$1')
    .replace(/<br ?\/?>|\s/g, ' ')
    .replace(/ {2,}/g, ' ')
    .trim();

function blockAt(source: string, line: number, inTable: boolean): MarkdownBlock {
  const lead = /^[\s>]*/.exec(source)?.[0] ?? '';
  const rest = source.slice(lead.length).trimEnd();
  const depth = lead.replaceAll('\t', '    ').length;
  if (inTable || rest.startsWith('|'))
    return { kind: 'row', text: plainText(rest.replace(/^\||\|$/g, '')), line, depth };
  const marker = MARKER.exec(rest)?.[0] ?? '';
  const text = plainText(rest.slice(marker.length).replace(BOX, ''));
  return { kind: marker ? 'item' : 'paragraph', text, line, depth, marker };
}

/** Leaves out code blocks and comments. A wrapped line joins the block above, unless `startsBlock` says otherwise. */
export function parseMarkdownBlocks(
  text: string,
  startsBlock: (line: string, above: string) => boolean = () => false,
): MarkdownBlock[] {
  const { lines, headings } = parseMarkdown(splitLines(text));
  const headingAt = new Map(headings.map((heading) => [heading.start, heading]));
  const blocks: MarkdownBlock[] = [];
  let open: MarkdownBlock | undefined;
  let above = '';
  let inTable = false;
  for (const [index, source] of lines.entries()) {
    inTable = TABLE_RULE.test(source) || (inTable && source.includes('|'));
    const block = blockAt(source, index + 1, inTable);
    const heading = headingAt.get(index);
    const isStatementAboveRule =
      heading?.end === index + 2 && (block.kind !== 'paragraph' || startsBlock(block.text, ''));
    if (heading && !isStatementAboveRule)
      Object.assign(block, { kind: 'heading', text: plainText(heading.title), depth: heading.level });
    if (!block.text || RULE.test(source)) {
      open = undefined;
    } else if (open && block.kind === 'paragraph' && !startsBlock(block.text, above)) {
      open.text += ` ${block.text}`;
    } else {
      blocks.push(block);
      open = block.kind === 'item' || block.kind === 'paragraph' ? block : undefined;
    }
    above = block.text;
  }
  return blocks;
}

/** Whether `block` belongs under `parent`, given that every block between the two does. */
export function isNestedUnder(parent: MarkdownBlock, block: MarkdownBlock): boolean {
  if (parent.kind === 'heading') return block.kind !== 'heading' || block.depth > parent.depth;
  if (parent.kind === 'row' || block.kind === 'heading') return false;
  return block.depth > parent.depth || (parent.kind === 'paragraph' && block.kind === 'item');
}
