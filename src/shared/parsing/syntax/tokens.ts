import type { Language, Parts } from './language.ts';
import type { SyntaxNode } from './node.ts';

export interface Token {
  text: string;
  /** Where it came from. The marks around a group have no node. */
  node?: SyntaxNode;
}

/** Gives other parts for some nodes, such as none for a nested function. */
export type Override = (node: SyntaxNode) => Parts | undefined;

type Shape = Token | Shape[];

const OPEN: Token = { text: '\u0001' };
const CLOSE: Token = { text: '\u0002' };
/** Literals whose every character counts, whatever the grammar sees inside them. */
const LITERAL = /(?:string|char|character|rune)_literal$|^regex$/;

/**
 * The code of a node without its comments, formatting and types. Two nodes have equal tokens if they have the same tree:
 * each group of several parts is put between two marks, so precedence and nesting count, and parentheses need not.
 */
export function tokensOf(root: SyntaxNode, language: Language, override?: Override): Token[] {
  function shapeOf(node: SyntaxNode): Shape | undefined {
    const parts = override?.(node) ?? partsOf(node, language);
    const shapes = parts.flatMap((part) => {
      const shape = typeof part === 'string' ? { text: part.replaceAll('\r\n', '\n'), node } : shapeOf(part);
      return shape ? [shape] : [];
    });
    return shapes.length > 1 ? shapes : shapes[0];
  }
  const tokens: Token[] = [];
  function flatten(shape: Shape): void {
    if (Array.isArray(shape)) for (const part of [OPEN, ...shape, CLOSE]) flatten(part);
    else tokens.push(shape);
  }
  const shape = shapeOf(root);
  if (shape) flatten(shape);
  return tokens;
}

/** The text of the tokens that come from the source. */
export const wordsOf = (tokens: readonly Token[]): string[] => tokens.flatMap(({ text, node }) => (node ? text : []));

function partsOf(node: SyntaxNode, language: Language): Parts {
  if (language.isType?.(node) || language.isTest?.(node)) return [];
  const normalised = language.normalise?.(node);
  if (normalised) return normalised;
  if (node.isComment) return language.directives?.test(node.text) ? [node.text.trim()] : [];
  if (node.type === 'parenthesized_expression') return node.parts;
  // Groups already keep a list's items apart. A comma counts only where it leaves a hole, as in `[, b]`.
  if (node.type === ',') return node.previous?.is(',', '[', '(') ? [','] : [];
  if (!node.children.length) return node.parent && node.end > node.start ? [node.text] : [];
  return LITERAL.test(node.type) ? [node.text] : withUnparsedText(node);
}

/** A grammar may have no child for a piece of a node's text. */
function withUnparsedText({ children, source, start, end }: SyntaxNode): Parts {
  const parts: (SyntaxNode | string)[] = [];
  let done = start;
  for (const child of [...children, undefined]) {
    const between = source.text.slice(done, child?.start ?? end).trim();
    if (between && between !== '\\') parts.push(between);
    if (child) parts.push(child);
    done = child?.end ?? end;
  }
  return parts;
}
