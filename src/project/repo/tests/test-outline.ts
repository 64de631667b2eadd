// Parses a test file into a tree of statements by indentation alone, which works for tests in any language.
import { extname } from 'node:path';
import { splitLines } from '../../../shared/text.ts';

export interface OutlineLine {
  number: number;
  /** Without comments. */
  code: string;
  /** Without comments, and with each string literal replaced by `""`. */
  codeWithoutStrings: string;
}

export interface OutlineNode {
  /** The statement's own lines: its decorators, its opening line and its closing line. */
  lines: OutlineLine[];
  parent?: OutlineNode;
  children: OutlineNode[];
}

const SLASH_COMMENT = String.raw`//.*|/\*[\s\S]*?(?:\*/|$(?![\s\S]))`;
const HASH_COMMENT = String.raw`(?<![$\w{])#(?!\[).*`;
const TRIPLE = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''`;
const DOUBLE = String.raw`"(?:[^"\\\n]|\\[\s\S])*"`;
const QUOTED = String.raw`${DOUBLE}|'(?:[^'\\\n]|\\.)*'`;
const TEMPLATE = String.raw`\x60(?:[^\x60\\]|\\[\s\S])*\x60`;
const REGEX = String.raw`(?<=[(,=:] ?)/(?![/*])(?:[^/\\\n]|\\.)+/`;

const SYNTAXES: [extensions: string, comment: string, string: string][] = [
  ['js jsx mjs cjs ts tsx mts cts vue svelte', SLASH_COMMENT, `${QUOTED}|${TEMPLATE}|${REGEX}`],
  ['go', SLASH_COMMENT, String.raw`${QUOTED}|\x60[^\x60]*\x60`],
  ['rs zig', SLASH_COMMENT, String.raw`"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.)'`],
  ['java kt kts scala groovy cs fs swift dart c h cc cpp cxx hpp m mm d sol', SLASH_COMMENT, `${TRIPLE}|${QUOTED}`],
  ['php', `${SLASH_COMMENT}|${HASH_COMMENT}`, QUOTED],
  ['py', String.raw`${HASH_COMMENT}|^[ \t]*[ru]?(?:${TRIPLE})`, `${TRIPLE}|${QUOTED}`],
  ['rb', String.raw`${HASH_COMMENT}|^=begin[\s\S]*?^=end`, QUOTED],
  ['sh bash zsh bats ex exs pl t r jl nim cr ps1 feature robot hurl hcl', HASH_COMMENT, QUOTED],
  ['sql lua hs elm', String.raw`--.*|/\*[\s\S]*?\*/|\{-[\s\S]*?-\}`, QUOTED],
  ['clj cljs cljc el lisp scm rkt', ';.*', DOUBLE],
  ['erl', '%.*', DOUBLE],
];

const DECORATOR = /^(?:@|#\[|\[[A-Z].*\]$).*(?<![{};])$/;
const CONTINUES = /^(?:[)\]}{]|end\b)/;

function linesIn(path: string, source: string): OutlineLine[] {
  const extension = extname(path).slice(1).toLowerCase() || (source.startsWith('#!') ? 'sh' : '');
  const [, comment, string] = SYNTAXES.find(([names]) => names.split(' ').includes(extension)) ?? [];
  if (!comment) return [];
  const text = splitLines(source).join('\n');
  const token = new RegExp(`(${comment})|${string}`, 'gm');
  const lineBreaks = (found: string) => found.replace(/.+/g, '');
  const code = text.replace(token, (found, isComment) => (isComment ? lineBreaks(found) : found));
  // A NUL marks each line that begins inside a string, where indentation means nothing.
  const stripped = text.replace(token, (found, isComment) =>
    isComment ? lineBreaks(found) : `""${lineBreaks(found).replaceAll('\n', '\n\0')}`,
  );
  const strippedLines = stripped.split('\n');
  return code.split('\n').map((code, at) => ({ number: at + 1, code, codeWithoutStrings: strippedLines[at] ?? '' }));
}

/** The root node is the file. It has no children if the file is not in a known programming language. */
export function parseTestOutline(path: string, source: string): OutlineNode {
  const root: OutlineNode = { lines: [], children: [] };
  const open = [{ node: root, indent: -1, isDecorator: false }];
  const top = () => open.at(-1) as (typeof open)[number];
  for (const line of linesIn(path, source)) {
    if (!line.code.trim()) continue;
    if (line.codeWithoutStrings.startsWith('\0')) {
      top().node.lines.push(line);
      continue;
    }
    const indent = line.code.search(/\S/);
    const words = line.codeWithoutStrings.trim();
    while (top().indent > indent) open.pop();
    const continues = CONTINUES.test(words);
    if (top().indent < indent || !(continues || top().isDecorator)) {
      if (top().indent === indent) open.pop();
      const node = { lines: [], parent: top().node, children: [] };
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

export const selfAndAncestors = (node?: OutlineNode): OutlineNode[] =>
  node ? [node, ...selfAndAncestors(node.parent)] : [];

/** The lines of a statement and of all that is nested in it, in file order. */
export const allLines = (node: OutlineNode): OutlineLine[] =>
  selfAndDescendants(node)
    .flatMap(({ lines }) => lines)
    .sort((a, b) => a.number - b.number);
