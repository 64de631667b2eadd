// Tells the code whose removal changes nothing from the code that runs, such as a check or a route.
import type { Language } from '../../../shared/parsing/syntax/language.ts';
import type { SyntaxNode } from '../../../shared/parsing/syntax/node.ts';
import type { Piece } from '../../../shared/parsing/syntax/pieces.ts';

const BLOCK = /^(?:statement_block|block|compound_statement|statement_list|body_statement)$/;
const EXIT = /^(?:return|throw|raise|break|continue)(?:_statement)?$/;
const ACTS =
  /call|invocation|new_expression|creation|await|yield|update_expression|decorator|annotation|attribute_item/;
/** The language or a framework calls these without naming them. */
const IMPLICIT =
  /^(?:constructor|__\w+|main|init|initialize|toString|toJSON|to_s|String|Error|default|anonymous function)$/;

/** A framework reads the variables in these. */
const SETTINGS = /(?:^|\/)(?:settings|conf(?:ig)?)[/._]/i;

/** The name that a statement gives to a value, if working the value out does nothing else. */
function plainVariableOf(statement: SyntaxNode): string | undefined {
  const name = /^(?:(?:const|let|var) +)?([a-z_$][\w$]*) *(?::[^=\n]*)?=(?!=)/i.exec(statement.text);
  const isDeclaration = /^(?:const|let|var) /.test(statement.text) || statement.source.path.endsWith('.py');
  const acts = statement.find(({ type }) => ACTS.test(type)).length > 0;
  return isDeclaration && !acts && statement.parts.length <= 2 && !/declarator/.test(statement.parts[1]?.type ?? '')
    ? name?.[1]
    : undefined;
}

/** A statement in a function that never runs, or that sets a variable which nothing reads. */
export function isDeadStatement(node: SyntaxNode, { functions }: Language): boolean {
  const block = node.parent;
  if (!node.isNamed || !block || !BLOCK.test(block.type) || node.isComment) return false;
  // A function is hoisted, and a label is jumped to.
  if (/function|label|rescue|ensure/.test(node.type)) return false;
  if (/^\(?(?:false|False|0)\)?$/.test(node.get('condition')?.text ?? '') && node.is('if_statement'))
    return !node.get('alternative');
  const earlier = block.children.slice(0, block.children.indexOf(node));
  if (earlier.findLast(({ type }) => EXIT.test(type) || /label/.test(type))?.type.match(EXIT)) return true;
  const variable = plainVariableOf(node);
  let owner: SyntaxNode | undefined = block;
  while (variable && owner && !owner.is(...functions)) owner = owner.parent;
  return !!variable && owner?.text.split(/[^\w$]+/).filter((word) => word === variable).length === 1;
}

/** A subclass's method may override one, and an object's may be a hook. Either runs without being named here. */
function mayBeCalledFromOutside(start: SyntaxNode | undefined, name: string): boolean {
  let owner = start?.parent;
  while (owner && !/^(?:object|class|class_declaration|class_definition|class_specifier|impl_item)$/.test(owner.type))
    owner = owner.parent;
  const hasSupertype = owner?.children.some(({ type, field }) =>
    /heritage|superclass|interfaces|base_|trait/.test(`${type} ${field}`),
  );
  const isPrivate = /^[_#]/.test(name) || start?.text === 'private';
  return owner?.is('object') || (!!hasSupertype && !isPrivate);
}

/** Whether a removed function or statement only declared one of `names`, so that nothing ran it unless it named it. */
export function isRemovable({ kind, name, tokens }: Piece, names: readonly string[]): boolean {
  const words = tokens.filter(({ node }) => node);
  if (kind === 'statement')
    return (
      !SETTINGS.test(words[0]?.node?.source.path ?? '') &&
      words.some(({ text }) => names.includes(text)) &&
      !words.some(({ node }) => ACTS.test(node?.parent?.type ?? '') || node?.parent?.is('arguments', 'argument_list'))
    );
  const [outermost = '', ...inner] = name.split('.');
  if (inner.length && names.includes(outermost)) return true;
  const own = inner.at(-1) ?? outermost;
  if (mayBeCalledFromOutside(words[0]?.node, own)) return false;
  return names.includes(own) && !IMPLICIT.test(own) && !['@', '['].includes(words[0]?.text ?? '');
}
