import { textsOf } from './language.ts';
import type { SyntaxNode } from './node.ts';
import type { SyntaxTree } from './parse.ts';

/** The names that other files could use: functions, types and their members, top-level variables, and exports. */
export function declaredNames({ root, language }: SyntaxTree): Set<string> {
  const names = new Set<string>();
  function visit(node: SyntaxNode, isInFunction: boolean): void {
    if (!node.isNamed || language.isTest?.(node)) return;
    const isFunction = language.functions.includes(node.type);
    const isDeclaration = isFunction || node.is(...language.classes) || node.is(...language.declarations);
    const own = isDeclaration && !isInFunction ? node.children.filter((child) => child.field === 'name') : [];
    for (const text of [...textsOf(...own), ...(language.declares?.(node, isInFunction) ?? [])]) {
      const name = text.replace(/^['":]|['"]$/g, '');
      if (/^[\p{L}_$#][^\s'"]*$/u.test(name) && name !== '_') names.add(name);
    }
    for (const child of node.children) visit(child, isInFunction || isFunction);
  }
  visit(root, false);
  return names;
}
