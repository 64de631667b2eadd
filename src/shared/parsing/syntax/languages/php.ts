import { getOwnProperty } from '../../../own-property.ts';
import { guardBlock, type Language, plainString, surround, textsOf } from '../language.ts';

const FUNCTIONS = ['function_definition', 'method_declaration', 'anonymous_function', 'arrow_function'];
const ZEROS = { int: '0', float: '0.0', string: "''", bool: 'false', array: '[]', iterable: '[]' };

export const php: Language = {
  grammar: 'php',
  extensions: ['.php'],
  normalise(node) {
    if (node.is('php_tag')) return [];
    return node.is('string', 'encapsed_string') ? (plainString(node) ?? [node.text]) : undefined;
  },
  isLink: (statement) =>
    statement.is('namespace_use_declaration') ||
    (statement.is('namespace_definition') && !statement.get('body')) ||
    /^(?:require|include)(?:_once)?_expression$/.test(statement.parts[0]?.type ?? ''),
  isLinkEntry: (node) => node.is('namespace_use_clause'),
  functions: FUNCTIONS,
  classes: ['class_declaration', 'interface_declaration', 'trait_declaration', 'enum_declaration'],
  assignments: { assignment_expression: ['left', 'right'] },
  empty(fn) {
    const body = fn.get('body');
    const type = fn.get('return_type')?.text.toLowerCase() ?? '';
    const zero = getOwnProperty(ZEROS, type) ?? 'null';
    if (body && fn.is('arrow_function')) return surround(body, `true ? ${zero} : (`, ')');
    if (type === 'never') return guardBlock(body, 'if (true) throw new \\Error();');
    return guardBlock(body, type === 'void' ? 'if (true) return;' : `if (true) return ${zero};`);
  },
  declarations: ['enum_case'],
  declares(node) {
    if (node.is('const_element')) return textsOf(node.child('name'));
    return node.is('property_element', 'property_promotion_parameter') ? textsOf(node.get('name')?.child('name')) : [];
  },
};
