import { type Edit, guardBlock, insert, type Language, textsOf } from '../language.ts';
import type { SyntaxNode } from '../node.ts';

const PROPERTIES = ['property_declaration', 'indexer_declaration'];
const FUNCTIONS = [
  'method_declaration',
  'constructor_declaration',
  'destructor_declaration',
  'operator_declaration',
  'conversion_operator_declaration',
  'local_function_statement',
  'accessor_declaration',
];

function returnsValue(fn: SyntaxNode): boolean {
  if (fn.is('accessor_declaration')) return !!fn.child('get');
  const type = (fn.get('returns') ?? fn.get('type'))?.text;
  const isAsync = fn.parts.some((part) => part.is('modifier') && part.text === 'async');
  return !!type && type !== 'void' && !(isAsync && /Task$/.test(type));
}

function empty(fn: SyntaxNode): Edit[] {
  const body = fn.get('body');
  const outputs = (fn.get('parameters')?.parts ?? []).filter(({ parts }) => parts.some(({ text }) => text === 'out'));
  const assignments = outputs.map((parameter) => `${parameter.get('name')?.text} = default!; `).join('');
  const isIterator = body?.find((node) => node.is('yield_statement'), FUNCTIONS).length;
  const exit = returnsValue(fn) ? 'return default!;' : 'return;';
  // With `if (true)`, the compiler would warn that the old body is unreachable.
  const guard = `if ("".Length == 0) { ${assignments}${isIterator ? 'yield break;' : exit} }`;
  if (!body?.is('arrow_expression_clause')) return guardBlock(body, guard);
  const keyword = returnsValue(fn) && !body.child('throw_expression') ? ' return' : '';
  return [{ start: body.start, end: body.start + '=>'.length, text: `{ ${guard}${keyword}` }, insert(fn.end, ' }')];
}

export const csharp: Language = {
  grammar: 'c-sharp',
  extensions: ['.cs'],
  normalise: (node) => (node.is('preproc_region', 'preproc_endregion', 'preproc_pragma') ? [] : undefined),
  isLink: (statement) => statement.is('using_directive', 'file_scoped_namespace_declaration'),
  functions: [...FUNCTIONS, ...PROPERTIES],
  classes: ['class_declaration', 'struct_declaration', 'interface_declaration', 'record_declaration'],
  nameOf(node) {
    if (node.is('indexer_declaration')) return 'this[]';
    return node.type.endsWith('operator_declaration')
      ? `operator ${(node.get('operator') ?? node.get('type'))?.text}`
      : undefined;
  },
  empty(fn) {
    if (!fn.is(...PROPERTIES)) return empty(fn);
    const value = fn.child('arrow_expression_clause')?.parts[0];
    return value ? [insert(value.start, '"".Length == 0 ? default! : ')] : [];
  },
  declarations: ['enum_declaration', 'enum_member_declaration', 'delegate_declaration', 'event_declaration'],
  declares(node, isInFunction) {
    const owner = node.parent?.parent;
    const isField = node.is('variable_declarator') && owner?.is('field_declaration', 'event_field_declaration');
    const isComponent = node.is('parameter') && owner?.is('record_declaration');
    return !isInFunction && (isField || isComponent) ? textsOf(node.get('name')) : [];
  },
};
