import { type Edit, guardBlock, insert, type Language, textsOf } from '../language.ts';
import type { SyntaxNode } from '../node.ts';

function zeroOf(type: SyntaxNode | undefined): string {
  if (type?.is('boolean_type')) return 'false';
  return type?.is('integral_type', 'floating_point_type') ? '0' : 'null';
}

/** A constructor must assign each final field before it returns. */
function assignFinalFields(classBody: SyntaxNode | undefined): string[] {
  const assign = (name: SyntaxNode | undefined, type?: SyntaxNode) => `this.${name?.text} = ${zeroOf(type)};`;
  const components = classBody?.parent?.is('record_declaration')
    ? classBody.parent.get('parameters')?.parts
    : undefined;
  if (components) return components.map((part) => assign(part.get('name'), part.get('type')));
  return (classBody?.parts ?? []).flatMap((field) => {
    const modifiers = field.child('modifiers');
    if (!field.is('field_declaration') || !modifiers?.child('final') || modifiers.child('static')) return [];
    const unset = field.parts.filter((part) => part.field === 'declarator' && !part.get('value'));
    return unset.map((part) => assign(part.get('name'), part.get('dimensions') ?? field.get('type')));
  });
}

function empty(fn: SyntaxNode): Edit[] {
  const body = fn.get('body');
  if (!body?.parts.length) return [];
  // A record's compact constructor may not return.
  if (fn.is('compact_constructor_declaration'))
    return [insert(body.start + 1, ' if (false) {'), insert(body.end, ' }')];
  if (fn.is('constructor_declaration')) {
    const call = body.child('explicit_constructor_invocation');
    const fields = call?.child('this') ? [] : assignFinalFields(fn.parent);
    return guardBlock(body, `if (true) { ${[...fields, 'return;'].join(' ')} }`, call);
  }
  const type = fn.get('dimensions') ?? fn.get('type');
  return guardBlock(body, type?.is('void_type') ? 'if (true) return;' : `if (true) return ${zeroOf(type)};`);
}

export const java: Language = {
  grammar: 'java',
  extensions: ['.java'],
  isLink: (statement) => statement.is('import_declaration', 'package_declaration'),
  functions: ['method_declaration', 'constructor_declaration', 'compact_constructor_declaration'],
  classes: ['class_declaration', 'interface_declaration', 'enum_declaration', 'record_declaration'],
  empty,
  declarations: ['enum_constant', 'annotation_type_declaration', 'annotation_type_element_declaration'],
  declares(node, isInFunction) {
    const isField = node.parent?.is('field_declaration', 'constant_declaration');
    const isComponent = node.is('formal_parameter') && node.parent?.parent?.is('record_declaration');
    return !isInFunction && (isField || isComponent) ? textsOf(node.get('name')) : [];
  },
};
