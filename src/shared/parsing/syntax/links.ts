import type { Language } from './language.ts';
import type { SyntaxNode } from './node.ts';
import { type Override, tokensOf, wordsOf } from './tokens.ts';

/** One thing that a file imports or exports. */
export interface Link {
  /** The same however the statements are ordered, split or merged. */
  text: string;
  /** The name by which the file's code refers to it. */
  localName?: string;
}

/** The links that an import or a list of exports makes. */
export function linksOf(statement: SyntaxNode, language: Language, override: Override): Link[] {
  const entries = new Set(statement.find((node) => language.isLinkEntry?.(node)));
  const spell = (node: SyntaxNode, leaveOut: Override) =>
    wordsOf(tokensOf(node, language, leaveOut)).filter((word) => !/^[(){}]$/.test(word));
  const shared = spell(statement, (node) => (entries.has(node) ? [] : override(node)));
  if (!shared.length) return [];
  if (!entries.size) return [{ text: shared.join(' ') }];
  const isImport = shared[0] !== 'export' && shared.includes('import');
  return [...entries].flatMap((entry) => {
    const words = spell(entry, override);
    const localName = isImport ? words[words.indexOf('as') + 1] : undefined;
    return words.length ? { text: [...shared, ':', ...words].join(' '), localName } : [];
  });
}
