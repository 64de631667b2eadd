import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { extname, join } from 'node:path';
import { brotliDecompressSync } from 'node:zlib';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { getOrCompute, lazy } from '../../lazy.ts';
import { runtimeRoot } from '../../runtime.ts';
import type { Language } from './language.ts';
import { LANGUAGES } from './languages/index.ts';
import { type Source, SyntaxNode } from './node.ts';

export interface SyntaxTree {
  language: Language;
  root: SyntaxNode;
  /** The lines that the grammar could not read, but for those in types. The tree holds what it could. */
  errors: string[];
}

/** Only generated code is longer or deeper. The first takes too much memory, and the second too much stack. */
const MAX_LENGTH = 2_000_000;
const MAX_DEPTH = 600;

const shipped = (name: string) => join(runtimeRoot(), 'dist', 'grammars', name);

const treeSitter = lazy(async () => {
  const path = shipped('tree-sitter.js');
  const library: typeof TreeSitter = createRequire(path)(path);
  await library.Parser.init();
  return library;
});

/** WebAssembly cannot unload a grammar, so each is loaded only once. */
const parsers = new Map<string, Promise<TreeSitter.Parser>>();
let lastLoad: Promise<unknown> = Promise.resolve();

async function loadParser(grammar: string): Promise<TreeSitter.Parser> {
  const { Language, Parser } = await treeSitter();
  const wasm = brotliDecompressSync(readFileSync(shipped(`tree-sitter-${grammar}.wasm.br`)));
  // Grammars are linked into one shared memory, which two loads at once would corrupt.
  const loading = lastLoad.then(() => Language.load(wasm));
  lastLoad = loading.catch(() => {});
  return new Parser().setLanguage(await loading);
}

export const languageOf = (path: string): Language | undefined =>
  LANGUAGES.find(({ extensions }) => extensions.includes(extname(path).toLowerCase()));

/** Parses a file by its extension. Undefined if no grammar is for it, or if it is too large. */
export async function parseSource(source: Source): Promise<SyntaxTree | undefined> {
  const language = languageOf(source.path);
  if (!language || source.text.length > MAX_LENGTH) return undefined;
  const parser = await getOrCompute(parsers, language.grammar, () => loadParser(language.grammar));
  const tree = parseAs(source.text, source, language, parser);
  const masked = tree?.errors.length ? language.maskUnsupported?.(source.text) : undefined;
  return masked && masked !== source.text ? parseAs(masked, source, language, parser) : tree;
}

function parseAs(text: string, source: Source, language: Language, parser: TreeSitter.Parser): SyntaxTree | undefined {
  const tree = parser.parse(text);
  if (!tree) return undefined;
  const cursor = tree.walk();
  try {
    const root = copyTree(cursor, source);
    return root && { language, root, errors: tree.rootNode.hasError ? errorsIn(root, language) : [] };
  } finally {
    cursor.delete();
    tree.delete();
  }
}

function errorsIn(root: SyntaxNode, language: Language): string[] {
  // The parser recovers by wrapping what it skips, or by making up a token, which has no width.
  const isError = (node: SyntaxNode) => node.is('ERROR') || (node.start === node.end && !node.children.length);
  if (language.typeFiles?.test(root.source.path)) return [];
  if (root.is('ERROR') || !root.find(isError).length) return [root.text];
  const { text } = root.source;
  return root
    .find((node) => language.isType?.(node) || isError(node))
    .filter(isError)
    .map(({ start, end }) => text.slice(text.lastIndexOf('\n', start - 1) + 1, end).trim());
}

/** Copies the tree out of WebAssembly's memory, so that no caller has to free it. */
function copyTree(cursor: TreeSitter.TreeCursor, source: Source): SyntaxNode | undefined {
  const copy = (parent?: SyntaxNode) => {
    const { nodeType, currentFieldName, nodeIsNamed, startIndex, endIndex, startPosition } = cursor;
    const field = currentFieldName ?? undefined;
    return new SyntaxNode(source, parent, nodeType, field, nodeIsNamed, startIndex, endIndex, startPosition.row + 1);
  };
  const copyChildren = (parent: SyntaxNode, depth: number): boolean => {
    if (!cursor.gotoFirstChild()) return true;
    do {
      if (depth > MAX_DEPTH || !copyChildren(copy(parent), depth + 1)) return false;
    } while (cursor.gotoNextSibling());
    return cursor.gotoParent();
  };
  const root = copy();
  return copyChildren(root, 0) ? root : undefined;
}
