import { type Language, type Parts, textsOf } from '../language.ts';
import type { SyntaxNode } from '../node.ts';
import { emptyFunction, javascript } from './javascript.ts';

const TYPE_DECLARATIONS = [
  'interface_declaration',
  'type_alias_declaration',
  'function_signature',
  'method_signature',
  'abstract_method_signature',
];
const TYPES = new Set([
  ...TYPE_DECLARATIONS,
  'ambient_declaration',
  'asserts_annotation',
  'implements_clause',
  'index_signature',
  'type_annotation',
  'type_arguments',
  'type_parameters',
  'type_predicate_annotation',
]);
const CASTS = ['as_expression', 'satisfies_expression'];
const PARAMETERS = ['required_parameter', 'optional_parameter'];
const MODIFIERS = ['accessibility_modifier', 'override_modifier', 'readonly', 'abstract'];

const isCastType = (node: SyntaxNode) => !!node.parent?.is(...CASTS) && !!node.previous?.is('as', 'satisfies');

const maskUnsupported = (text: string): string =>
  text
    .replace(/\bimport\((['"])[^'"\n]*\1\)/g, (type) => '_'.repeat(type.length))
    .replace(/(?<=\bexport type) \*(?: as \w+)?/g, (names) => '{}'.padEnd(names.length))
    .replace(/(?<=[\w>\]]\r?\n[ \t]*)[ \t](?=<\w+(?: extends |, |>\())/g, ';')
    .replace(/\baccessor(?= [\w#])/g, 'readonly');

function isType(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'import_statement':
    case 'import_specifier':
    case 'export_specifier':
      return !!node.child('type');
    case 'export_statement': {
      const declaration = node.get('declaration');
      return (
        !!node.child('type') || (declaration ? isType(declaration) : node.child('export_clause')?.parts.length === 0)
      );
    }
    case 'internal_module':
      return !!node.get('body')?.parts.every(isType);
    case 'public_field_definition':
      return !node.get('value') && !node.get('decorator');
    case 'required_parameter':
      return !!node.get('pattern')?.is('this');
    default:
      return TYPES.has(node.type) || isCastType(node);
  }
}

function normalise(node: SyntaxNode): Parts | undefined {
  if (node.is(...CASTS, 'non_null_expression')) return node.parts.slice(0, 1);
  if (node.is('?', '!')) return node.parent?.is('ternary_expression', 'unary_expression') ? undefined : [];
  // A modifier on a constructor's parameter also assigns it to a field.
  if (node.is(...MODIFIERS)) return node.parent?.is(...PARAMETERS) && node.next?.field === 'pattern' ? ['field'] : [];
  return javascript.normalise(node);
}

function declares(node: SyntaxNode, isInFunction: boolean): string[] {
  if (node.is('enum_body') && !isInFunction)
    return textsOf(...node.parts.map((member) => member.get('name') ?? member));
  if (node.is(...PARAMETERS) && node.child(...MODIFIERS)) return textsOf(node.get('pattern'));
  return javascript.declares(node, isInFunction);
}

export const typescript: Language = {
  ...javascript,
  grammar: 'typescript',
  extensions: ['.ts', '.mts', '.cts'],
  typeFiles: /\.d\.[cm]?ts$/,
  maskUnsupported,
  normalise,
  isType,
  classes: [...javascript.classes, 'abstract_class_declaration', 'internal_module'],
  assignments: { ...javascript.assignments, public_field_definition: ['name', 'value'] },
  empty: (fn) => emptyFunction(fn, 'undefined as never'),
  declarations: [...TYPE_DECLARATIONS, 'enum_declaration', 'public_field_definition', 'property_signature'],
  declares,
};

export const tsx: Language = { ...typescript, grammar: 'tsx', extensions: ['.tsx'] };
