import type { SyntaxNode } from './node.ts';

/** What a node is compared as: other nodes, and tokens given as text. An empty list leaves the node out. */
export type Parts = readonly (SyntaxNode | string)[];

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** What strut knows of one language. A list of strings holds the grammar's node types. */
export interface Language {
  /** As in `tree-sitter-NAME.wasm`. */
  grammar: string;
  extensions: readonly string[];
  /** Matches the paths of files that hold nothing but types. */
  typeFiles?: RegExp;
  /** Swaps syntax that the grammar lacks for text of the same length. Nodes still read the original text. */
  maskUnsupported?(text: string): string;
  /** Matches the comments that change what the program does. */
  directives?: RegExp;
  /** Gives the forms that mean the same one spelling. Undefined compares the node as it is. */
  normalise?(node: SyntaxNode): Parts | undefined;
  /** Whether the node has no effect when the program runs. */
  isType?(node: SyntaxNode): boolean;
  /** Whether the node holds tests that live in a source file. */
  isTest?(node: SyntaxNode): boolean;

  /** Whether a top-level statement only connects files: an import, or a list of exports. */
  isLink(statement: SyntaxNode): boolean;
  /** Whether the node is one entry of such a statement, whose place in the list does not matter. */
  isLinkEntry?(node: SyntaxNode): boolean;
  /** The names that a top-level declaration exports, where `normalise` leaves its keyword out. */
  exportsOf?(statement: SyntaxNode): string[];

  functions: readonly string[];
  /** Classes and the like, whose name goes before that of a function inside them. */
  classes: readonly string[];
  /** The nodes that give a value a name, each with the field of the name and that of the value. */
  assignments?: Readonly<Record<string, readonly [name: string, value: string]>>;
  /** The name of a function or class, where that is not just its `name` field. */
  nameOf?(node: SyntaxNode): string | undefined;
  /** The edits that make a function return at once, and still compile. None if it has no body, or an empty one. */
  empty(fn: SyntaxNode): Edit[];

  /** The nodes that declare what is in their `name` fields, unless they are inside a function. */
  declarations: readonly string[];
  /** The names that a node declares in any other way. */
  declares?(node: SyntaxNode, isInFunction: boolean): string[];
}

export const insert = (at: number, text: string): Edit => ({ start: at, end: at, text });

/** Puts a statement first in a block with braces, or else after `kept`. No edit if nothing would follow it. */
export function guardBlock(block: SyntaxNode | undefined, guard: string, kept?: SyntaxNode): Edit[] {
  if (!block || block.parts.at(-1) === kept) return [];
  return [insert(kept?.end ?? block.start + 1, ` ${guard}`)];
}

export const surround = ({ start, end }: SyntaxNode, before: string, after: string): Edit[] => [
  insert(start, before),
  insert(end, after),
];

export const textsOf = (...nodes: (SyntaxNode | undefined)[]): string[] => nodes.flatMap((node) => node?.text ?? []);

/** One spelling for a string's content, whichever quotes and line breaks it had to escape. */
export const quoted = (content: string): string =>
  `"${content.replace(/\\([\s\S])/g, (sequence, char) => (char === 'n' ? '\n' : '\'"`'.includes(char) ? char : sequence))}"`;

/** For languages whose quotes differ in what they expand: normalises a string only if it has nothing to expand. */
export const plainString = ({ text }: SyntaxNode): Parts | undefined =>
  /^(['"`])[^\\$#]*\1$/.test(text) ? [quoted(text.slice(1, -1))] : undefined;
