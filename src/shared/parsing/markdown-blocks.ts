// Reads Markdown as a flat list of headings, list items, table rows and paragraphs.
import { splitLines } from '../text.ts';
import { parseMarkdown } from './markdown.ts';
import { plainText } from './markdown-inline.ts';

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

/** The block that a line would start, with its text still in Markdown. */
function blockAt(source: string, line: number, inTable: boolean): MarkdownBlock {
  const lead = /^[\s>]*/.exec(source)?.[0] ?? '';
  const rest = source.slice(lead.length).trimEnd();
  const depth = lead.replaceAll('\t', '    ').length;
  if (inTable || rest.startsWith('|')) return { kind: 'row', text: rest.replace(/^\||\|$/g, '').trim(), line, depth };
  const marker = MARKER.exec(rest)?.[0] ?? '';
  return { kind: marker ? 'item' : 'paragraph', text: rest.slice(marker.length).replace(BOX, ''), line, depth, marker };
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
      heading?.end === index + 2 && (block.kind !== 'paragraph' || startsBlock(plainText(block.text), ''));
    if (heading && !isStatementAboveRule)
      Object.assign(block, { kind: 'heading', text: heading.title, depth: heading.level });
    const words = plainText(block.text);
    if (!words || RULE.test(source)) {
      open = undefined;
    } else if (open && block.kind === 'paragraph' && !startsBlock(words, above)) {
      open.text += ` ${block.text}`;
    } else {
      blocks.push(block);
      open = block.kind === 'item' || block.kind === 'paragraph' ? block : undefined;
    }
    above = words;
  }
  // Emphasis and code spans may be wrapped too, so they are read once the lines are joined.
  return blocks.map((block) => ({ ...block, text: plainText(block.text) }));
}

/** Whether `block` belongs under `parent`, given that every block between the two does. */
export function isNestedUnder(parent: MarkdownBlock, block: MarkdownBlock): boolean {
  if (parent.kind === 'heading') return block.kind !== 'heading' || block.depth > parent.depth;
  if (parent.kind === 'row' || block.kind === 'heading') return false;
  return block.depth > parent.depth || (parent.kind === 'paragraph' && block.kind === 'item');
}
