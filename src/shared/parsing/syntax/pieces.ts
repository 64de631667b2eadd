import { splitLines } from '../../text.ts';
import { applyEdits, functionsOf } from './functions.ts';
import { linksOf } from './links.ts';
import type { SyntaxNode } from './node.ts';
import type { SyntaxTree } from './parse.ts';
import { type Override, type Token, tokensOf, wordsOf } from './tokens.ts';

/** A part of a file that can change, or move to another file, by itself. */
export interface Piece {
  /** A `statement` is at the top level, and a `link` is one import or export. `lines` is a whole file, unparsed. */
  kind: 'function' | 'statement' | 'link' | 'lines';
  /** Order matters only among the pieces of one name. Statements have none. */
  name: string;
  /** Without those of the functions inside it, which are pieces of their own. */
  tokens: Token[];
  line: number;
  /** The file's text with this function made to return at once. Absent if it does nothing already. */
  emptied?: () => string;
}

const RETURNS_NOTHING = /^\{?\s*return(?: None| nil| undefined)?;?\s*\}?$/;

export const piecesOfText = (text: string): Piece[] => {
  const tokens = splitLines(text).flatMap((line) => (line.trim() ? { text: line.trim() } : []));
  return tokens.length ? [{ kind: 'lines', name: '', tokens, line: 1 }] : [];
};

/** Splits a file into its functions, its other statements, and its imports and exports. */
export function piecesOf(tree: SyntaxTree): Piece[] {
  const { root, language } = tree;
  if (language.typeFiles?.test(root.source.path) || language.isTest?.(root)) return [];
  const functions = functionsOf(tree);
  const standIns = new Map(functions.map(({ definition, isValue }) => [definition, isValue ? ['function'] : []]));
  const withoutFunctions: Override = (node) => standIns.get(node);

  const code = functions.map(({ name, node, definition }): Piece => {
    const tokens = tokensOf(definition, language, (inner) => (inner === definition ? undefined : standIns.get(inner)));
    const edits = RETURNS_NOTHING.test(node.get('body')?.text ?? '') ? [] : language.empty(node);
    const emptied = edits.length ? () => applyEdits(root.source.text, edits) : undefined;
    return { kind: 'function', name, tokens, line: (node.get('name') ?? node).line, emptied };
  });
  const statements = root.children.filter((node) => !language.isType?.(node) && !language.isTest?.(node));
  const linkStatements = new Set(statements.filter((node) => !standIns.has(node) && language.isLink(node)));
  const links: Piece[] = [];
  const addLink = (name: string, { line }: SyntaxNode) => links.push({ kind: 'link', name, tokens: [], line });
  for (const statement of statements.filter((node) => !linkStatements.has(node))) {
    const tokens = tokensOf(statement, language, withoutFunctions);
    if (tokens.length) code.push({ kind: 'statement', name: '', tokens, line: statement.line });
    for (const name of language.exportsOf?.(statement) ?? []) addLink(`export : ${name}`, statement);
  }

  const typeNames = namesOnlyInTypes(tree, code);
  for (const statement of linkStatements)
    for (const { text, localName = '' } of linksOf(statement, language, withoutFunctions))
      if (!typeNames.has(localName)) addLink(text, statement);
  return [...code, ...new Map(links.map((link) => [link.name, link])).values()];
}

/** To import one of these is to import a type, even without saying so. */
function namesOnlyInTypes({ root, language: { isType } }: SyntaxTree, code: Piece[]): Set<string> {
  const types = isType ? root.find(isType) : [];
  const names = new Set(types.flatMap(({ text }) => text.match(/[\p{L}\w$]+/gu) ?? []));
  if (names.size) for (const { tokens } of code) for (const word of wordsOf(tokens)) names.delete(word);
  return names;
}
