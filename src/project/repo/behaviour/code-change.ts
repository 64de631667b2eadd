// Compares two versions of a file's code, by their syntax trees where there is a grammar.
import { diffPieces, isSubsequence } from '../../../shared/parsing/syntax/compare.ts';
import type { Language, Parts } from '../../../shared/parsing/syntax/language.ts';
import { declaredNames } from '../../../shared/parsing/syntax/names.ts';
import type { SyntaxNode } from '../../../shared/parsing/syntax/node.ts';
import { parseSource, type SyntaxTree } from '../../../shared/parsing/syntax/parse.ts';
import { type Piece, piecesOf } from '../../../shared/parsing/syntax/pieces.ts';
import { wordsOf } from '../../../shared/parsing/syntax/tokens.ts';
import { splitLines } from '../../../shared/text.ts';
import { SourceText } from '../tests/source-text.ts';
import { isDeadStatement, isRemovable } from './dead-code.ts';
import { readMarkup } from './markup.ts';

export type ChangeNature =
  /** Only comments, layout, types, a version number or the text between tags differ. */
  | { kind: 'none' }
  /** Only lines that log differ, besides those. */
  | { kind: 'logging' }
  /** Only code that the file itself no longer uses was removed. Other files may still use these names. */
  | { kind: 'removal'; names: string[] }
  | { kind: 'behaviour' };

const NONE = { kind: 'none' } as const;
const BEHAVIOUR = { kind: 'behaviour' } as const;

const FREE_FORM = /^(?:c|h|cc|cpp|cxx|hpp|m|mm|java|cs|dart|d|sol|zig|sql|lua|rs|php|kts?|swift|clj[sc]?|erl)$/;
const IGNORES_INDENT = /^(?:sh|bash|zsh|rb|exs?|pl|r|jl|ps1|go|groovy|[cm]?[jt]sx?)$/;

/** For a file that no grammar reads: its text without comments, and without the layout that its language ignores. */
function plainCode(path: string, text: string): string {
  const source = SourceText.of(path, text);
  const lines = (code: string) =>
    splitLines(code)
      .map((line) => line.trimEnd())
      .filter(Boolean);
  // In a shell's here-document, a line that begins with `#` is no comment.
  if (!source || (/sh$/.test(source.extension) && text.includes('<<'))) return lines(text).join('\n');
  const { shape, code, extension } = source;
  // A line break ends a preprocessor's directive, and a space matters there.
  const token = FREE_FORM.test(extension)
    ? /#.*\S|"_*"|[\w$]+|\+\+|--|\S/g
    : IGNORES_INDENT.test(extension)
      ? /\S.*\S|\S/g
      : /.*\S/g;
  const tokens = [...shape.matchAll(token)].map(({ 0: found, index }) => code.slice(index, index + found.length));
  return [/^#!.*/.exec(text)?.[0], ...tokens].join('\n');
}

function normalised(tree: SyntaxTree, normalise: NonNullable<Language['normalise']>): SyntaxTree {
  const { language } = tree;
  return { ...tree, language: { ...language, normalise: (node) => normalise(node) ?? language.normalise?.(node) } };
}

/** Java's and Rust's notes to the compiler or a linter. Like types, they do nothing when the program runs. */
const HINT =
  /^(?:@(?:SuppressWarnings|Override|Deprecated|Nullable|NonNull|FunctionalInterface|SafeVarargs)\b|#!?\[(?:allow|expect|warn|deny|forbid|inline|must_use|doc|deprecated|cold)\b)/;

const STYLE_TAG = /^(?:(?:css|keyframes|createGlobalStyle|glob)(?:<|$)|styled\b)/;
const QUERY_TAG = /^(?:gql|graphql)$/;

/** Formatters also rewrite the styles and queries in tagged templates. Styles are no source, there or in a file of their own. */
function templateParts(template: SyntaxNode): Parts | undefined {
  // The grammar reads type arguments, as in styled.b<Props>`…`, as two comparisons.
  const tag =
    (template.field === 'arguments' || template.previous?.is('>') ? template.parent?.parts[0]?.text : '') ?? '';
  const isStyle = STYLE_TAG.test(tag) || /^<style\b/.test(template.parent?.parent?.text ?? '');
  if (isStyle) return ['`', ...template.parts.filter((part) => part.is('template_substitution'))];
  return QUERY_TAG.test(tag) ? (template.text.match(/"[^"]*"|[\w$]+|[^\s,]/g) ?? []) : undefined;
}

/** Leaves out such hints, and the text between the tags of JSX and of the HTML around PHP. */
function withoutLabels(tree: SyntaxTree): SyntaxTree {
  const isLabel = ({ type, parts }: SyntaxNode) =>
    type === 'jsx_expression' ? parts.every((part) => part.is('string')) : /^(?:jsx_text|html_char)/.test(type);
  return normalised(tree, (node) => {
    if (/(?:annotation|attribute_item)$/.test(node.type) && HINT.test(node.text)) return [];
    if (node.is('template_string')) return templateParts(node);
    if (node.is('jsx_element') && !/^<script\b/.test(node.text))
      return node.children.filter((child) => !isLabel(child));
    return node.is('text') ? Object.values(readMarkup(node.text)).filter(Boolean) : undefined;
  });
}

const tokensIn = (pieces: Piece[]) => pieces.flatMap(({ tokens }) => tokens);

/** An import that binds a name which the code never uses. It is often written one edit before the type that needs it. */
function isUnusedImport({ kind, name }: Piece, used: ReadonlySet<string>): boolean {
  if (kind !== 'link' || !/^(?:import|from|use|const|let|var)\b/.test(name) || /\*|: [_.] /.test(name)) return false;
  const bound = name.includes(' : ') ? name.split(' : ').at(-1) : /^(?:import|use) .*\b(\w+) ?;$/.exec(name)?.[1];
  return bound?.match(/[\w$]+/g)?.every((word) => !used.has(word)) ?? false;
}

function compareTrees(before: SyntaxTree, after: SyntaxTree): ChangeNature {
  const [old, now] = [piecesOf(before), piecesOf(after)];
  const used = new Set(wordsOf(tokensIn(now)));
  const { added, removed } = diffPieces(old, now);
  const canReexport = /(?:^|\/)__init__\.py$/.test(after.root.source.path);
  const isUnused = (piece: Piece) => !canReexport && isUnusedImport(piece, used);
  if (!removed.length) return added.every(isUnused) ? NONE : BEHAVIOUR;
  if (!isSubsequence(tokensIn(now), tokensIn(old))) return BEHAVIOUR;

  const alive = (tree: SyntaxTree) =>
    piecesOf(normalised(tree, (node) => (isDeadStatement(node, tree.language) ? [] : undefined)));
  const rest = diffPieces(alive(before), alive(after));
  const kept = declaredNames(after);
  const names = [...declaredNames(before)].filter((name) => !kept.has(name));
  const exported = rest.removed.flatMap(({ kind, name }) =>
    kind === 'link' && (canReexport || /export|__all__|^pub /.test(name)) ? name : [],
  );
  const isGone = (piece: Piece) =>
    piece.kind === 'link' ? exported.includes(piece.name) || isUnused(piece) : isRemovable(piece, names);
  if (rest.added.length || !rest.removed.every(isGone) || names.some((name) => used.has(name))) return BEHAVIOUR;
  return {
    kind: 'removal',
    names: [...new Set([...names, ...exported.flatMap((link) => /([\w$]+)\W*$/.exec(link)?.[1] ?? [])])],
  };
}

export async function compareCode(path: string, before: string, after: string): Promise<ChangeNature> {
  if (before === after) return NONE;
  const [old, now] = [await parseSource({ path, text: before }), await parseSource({ path, text: after })];
  // An error that both sides have is syntax that the grammar lacks, and the rest of the tree is still of use.
  if (old && now && old.errors.length === now.errors.length && now.errors.every((error) => old.errors.includes(error)))
    return /^#!.*/.exec(before)?.[0] === /^#!.*/.exec(after)?.[0]
      ? compareTrees(withoutLabels(old), withoutLabels(now))
      : BEHAVIOUR;
  return plainCode(path, before) === plainCode(path, after) ? NONE : BEHAVIOUR;
}
