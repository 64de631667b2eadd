// A test file as a tree of statements. It goes by indentation, which every language's tests follow.
import { extname } from 'node:path';
import { splitLines } from '../../shared/text.ts';

export interface OutlineLine {
  number: number;
  /** Without comments. */
  code: string;
  /** With each string as `""` too. */
  codeWithoutStrings: string;
}

export interface OutlineNode {
  /** Its own: decorators, the opening line and the closing one. */
  lines: OutlineLine[];
  parent?: OutlineNode;
  children: OutlineNode[];
}

const SLASHES = String.raw`//.*|/\*[\s\S]*?(?:\*/|$(?![\s\S]))`;
const HASH = String.raw`(?<![$\w{])#(?!\[).*`;
const TRIPLE = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''`;
const DOUBLE = String.raw`"(?:[^"\\\n]|\\[\s\S])*"`;
const QUOTED = String.raw`${DOUBLE}|'(?:[^'\\\n]|\\.)*'`;
const TEMPLATE = String.raw`\x60(?:[^\x60\\]|\\[\s\S])*\x60`;
const REGEX = String.raw`(?<=[(,=:] ?)/(?![/*])(?:[^/\\\n]|\\.)+/`;

const SYNTAXES: [extensions: string, comment: string, string: string][] = [
  ['js jsx mjs cjs ts tsx mts cts vue svelte', SLASHES, `${QUOTED}|${TEMPLATE}|${REGEX}`],
  ['go', SLASHES, String.raw`${QUOTED}|\x60[^\x60]*\x60`],
  ['rs zig', SLASHES, String.raw`"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.)'`],
  ['java kt kts scala groovy cs fs swift dart c h cc cpp cxx hpp m mm d sol', SLASHES, `${TRIPLE}|${QUOTED}`],
  ['php', `${SLASHES}|${HASH}`, QUOTED],
  ['py', String.raw`${HASH}|^[ \t]*[ru]?(?:${TRIPLE})`, `${TRIPLE}|${QUOTED}`],
  ['rb', String.raw`${HASH}|^=begin[\s\S]*?^=end`, QUOTED],
  ['sh bash zsh bats ex exs pl t r jl nim cr ps1 feature robot hurl hcl', HASH, QUOTED],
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
  const breaks = (found: string) => found.replace(/.+/g, '');
  const code = text.replace(token, (found, isComment) => (isComment ? breaks(found) : found));
  // A NUL marks each line that begins inside a string, where indentation means nothing.
  const bare = text.replace(token, (found, isComment) =>
    isComment ? breaks(found) : `""${breaks(found).replaceAll('\n', '\n\0')}`,
  );
  const bareLines = bare.split('\n');
  return code
    .split('\n')
    .map((line, index) => ({ number: index + 1, code: line, codeWithoutStrings: bareLines[index] ?? '' }));
}

/** The root stands for the file. It is empty for data and notes, which test nothing. */
export function parseTestOutline(path: string, source: string): OutlineNode {
  const root: OutlineNode = { lines: [], children: [] };
  const open = [{ statement: root, indent: -1, decorates: false }];
  const top = () => open.at(-1) as (typeof open)[number];
  for (const line of linesIn(path, source)) {
    if (!line.code.trim()) continue;
    if (line.codeWithoutStrings.startsWith('\0')) {
      top().statement.lines.push(line);
      continue;
    }
    const indent = line.code.search(/\S/);
    const words = line.codeWithoutStrings.trim();
    while (top().indent > indent) open.pop();
    const continues = CONTINUES.test(words);
    if (top().indent < indent || !(continues || top().decorates)) {
      if (top().indent === indent) open.pop();
      const statement = { lines: [], parent: top().statement, children: [] };
      top().statement.children.push(statement);
      open.push({ statement, indent, decorates: false });
    }
    top().statement.lines.push(line);
    if (!continues) top().decorates = DECORATOR.test(words);
  }
  return root;
}

export const selfAndDescendants = (statement: OutlineNode): OutlineNode[] => [
  statement,
  ...statement.children.flatMap(selfAndDescendants),
];

export const selfAndAncestors = (statement?: OutlineNode): OutlineNode[] =>
  statement ? [statement, ...selfAndAncestors(statement.parent)] : [];

/** Its own lines and all beneath them, in order. */
export const allLines = (statement: OutlineNode): OutlineLine[] =>
  selfAndDescendants(statement)
    .flatMap(({ lines }) => lines)
    .sort((a, b) => a.number - b.number);
