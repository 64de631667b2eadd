// Parses a test file into a tree of statements by indentation alone, which works for tests in any language.
import type { SourceText } from './source-text.ts';

export interface OutlineLine {
  number: number;
  /** Its offset in the source text. */
  start: number;
  /** Without comments. */
  code: string;
  /** Without comments, and with each string literal replaced by `""`. */
  codeWithoutStrings: string;
}

export interface OutlineNode {
  /** The statement's own lines: its decorators, its opening line and its closing line. */
  lines: OutlineLine[];
  children: OutlineNode[];
}

const DECORATOR = /^(?:@|#\[|\[[A-Z].*\]$).*(?<![{};])$/;
const CONTINUES = /^(?:[)\]}{]|end\b)/;

function linesIn(source: SourceText): OutlineLine[] {
  let end = -1;
  return source.code.split('\n').map((code, at) => {
    const start = end + 1;
    end = start + code.length;
    return { number: at + 1, start, code, codeWithoutStrings: source.withoutStrings({ start, end }) };
  });
}

/** The root node is the file. */
export function parseTestOutline(source: SourceText): OutlineNode {
  const root: OutlineNode = { lines: [], children: [] };
  const open = [{ node: root, indent: -1, isDecorator: false }];
  const top = () => open.at(-1) as (typeof open)[number];
  for (const line of linesIn(source)) {
    if (!line.code.trim()) continue;
    // Indentation means nothing on a line that begins inside a string.
    if (line.start > 0 && source.shape[line.start - 1] !== '\n') {
      top().node.lines.push(line);
      continue;
    }
    const indent = line.code.search(/\S/);
    const words = line.codeWithoutStrings.trim();
    while (top().indent > indent) open.pop();
    const continues = CONTINUES.test(words);
    if (top().indent < indent || !(continues || top().isDecorator)) {
      if (top().indent === indent) open.pop();
      const node = { lines: [], children: [] };
      top().node.children.push(node);
      open.push({ node, indent, isDecorator: false });
    }
    top().node.lines.push(line);
    if (!continues) top().isDecorator = DECORATOR.test(words);
  }
  return root;
}

export const selfAndDescendants = (node: OutlineNode): OutlineNode[] => [
  node,
  ...node.children.flatMap(selfAndDescendants),
];

/** The lines of a statement and of all that is nested in it, in file order. */
export const allLines = (node: OutlineNode): OutlineLine[] =>
  selfAndDescendants(node)
    .flatMap(({ lines }) => lines)
    .sort((a, b) => a.number - b.number);
