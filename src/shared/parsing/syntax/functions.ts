import type { Edit, Language } from './language.ts';
import type { SyntaxNode } from './node.ts';
import type { SyntaxTree } from './parse.ts';
import { tokensOf, wordsOf } from './tokens.ts';

export interface SourceFunction {
  /** With what it belongs to, as in `Cart.total`. */
  name: string;
  node: SyntaxNode;
  /** The function with what only introduces it, such as `const total =` or its decorators. */
  definition: SyntaxNode;
  /** True if it has no definition of its own, and is a value in the code around it. */
  isValue: boolean;
}

/** These hand on the value inside them. */
const TRANSPARENT = ['parenthesized_expression', 'as_expression', 'satisfies_expression', 'expression_list'];
/** These add nothing to the one definition inside them. */
const STATEMENTS = ['expression_statement', 'lexical_declaration', 'variable_declaration', 'var_declaration'];
const PREFIXED = ['decorated_definition', 'template_declaration'];
const MAX_LABEL = 40;

/** Each named function, and each anonymous one that no function is around. Types and inline tests have none. */
export function functionsOf({ root, language }: SyntaxTree): SourceFunction[] {
  const found: SourceFunction[] = [];
  function visit(node: SyntaxNode, owners: string[], isInFunction: boolean): void {
    if (!node.isNamed || language.isType?.(node) || language.isTest?.(node)) return;
    const isFunction = language.functions.includes(node.type);
    const assignment = isFunction ? assignmentOf(node, language) : undefined;
    const ownName = isFunction || language.classes.includes(node.type) ? nameOf(node, language) : undefined;
    let path = owners;
    // An assignment on the way down has put its name among the owners already.
    if (ownName && !(assignment && assignedName(assignment, language))) path = [...owners, ownName];
    else if (isFunction && !assignment && !isInFunction && !owners.length) path = callbackName(node, language);
    const assigned = assignedName(node, language);
    if (assigned) path = [...owners, assigned];

    if (isFunction && (ownName || assignment || !isInFunction)) {
      // Inside a function, it matters when an assignment happens, so that stays with the outer function.
      const isValue = assignment ? isInFunction : !ownName || /expression$/.test(node.type);
      const definition = isValue ? node : definitionOf(assignment ?? node);
      found.push({
        name: path.join('.') || (assignment ? 'default' : 'anonymous function'),
        node,
        definition,
        isValue,
      });
    }
    for (const child of node.children) visit(child, path, isInFunction || isFunction);
  }
  visit(root, [], false);
  return found;
}

/** The text with the edits made. They must not overlap. */
export const applyEdits = (text: string, edits: readonly Edit[]): string =>
  edits
    .toSorted((a, b) => a.start - b.start)
    .reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);

/** Made from tokens, so that formatting cannot change a name. */
const spell = (node: SyntaxNode | undefined, language: Language): string =>
  node ? wordsOf(tokensOf(node, language)).join('') : '';

const nameOf = (node: SyntaxNode, language: Language): string =>
  language.nameOf?.(node) ?? spell(node.get('name'), language);

function assignedName(node: SyntaxNode, language: Language): string | undefined {
  const [field] = language.assignments?.[node.type] ?? [];
  const target = field ? node.get(field) : undefined;
  if (!target || /pattern/.test(target.type)) return undefined;
  return spell(target, language).replace(/^(?:module\.exports|exports|this|self)(?:\.|$)|\.prototype\b|^\$/g, '');
}

/** The assignment whose value is this function. */
function assignmentOf(fn: SyntaxNode, language: Language): SyntaxNode | undefined {
  let value = fn;
  while (value.parent?.is('type_assertion') || (value.parent?.is(...TRANSPARENT) && value.parent.parts[0] === value))
    value = value.parent;
  const [, field] = language.assignments?.[value.parent?.type ?? ''] ?? [];
  return field && value.field === field ? value.parent : undefined;
}

function definitionOf(node: SyntaxNode): SyntaxNode {
  const { parent } = node;
  const isAllOfIt = parent?.is(...PREFIXED) || (parent?.is(...STATEMENTS) && parent.parts.length === 1);
  return parent && isAllOfIt ? definitionOf(parent) : node;
}

/** Names a callback after the call that takes it, as in `app.get("/cart") callback`. None if no named call does. */
function callbackName(fn: SyntaxNode, language: Language): string[] {
  let call = fn.parent;
  while (call && !/call/.test(call.type)) call = call.parent;
  const callee = call?.get('function') ?? call?.get('method');
  if (!callee || (callee.start <= fn.start && fn.end <= callee.end)) return [];
  const name = spell(callee, language);
  const label = spell(
    call?.get('arguments')?.parts.find((argument) => /string/.test(argument.type)),
    language,
  );
  const shortName = /^[\w$.]+$|[\w$]+$/.exec(name)?.[0];
  return shortName ? [`${shortName}${label && label.length <= MAX_LABEL ? `(${label})` : ''} callback`] : [];
}
