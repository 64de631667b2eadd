import { guardBlock, type Language } from '../language.ts';
import type { SyntaxNode } from '../node.ts';

/** The declarators around a name, from the outside in: `*f(int)` gives itself, `f(int)` and `f`. */
function declaratorsOf(declarator: SyntaxNode | undefined): SyntaxNode[] {
  if (!declarator) return [];
  if (!declarator.type.endsWith('declarator')) return [declarator];
  return [declarator, ...declaratorsOf(declarator.get('declarator') ?? declarator.parts.at(-1))];
}

const nameIn = (declarator: SyntaxNode | undefined): string | undefined =>
  declaratorsOf(declarator).at(-1)?.text.replace(/\s+/g, '').replaceAll('::', '.');

/** A reference or a deduced type has no value that always fits, so such a function throws. */
function exitOf(fn: SyntaxNode): string {
  const declarators = declaratorsOf(fn.get('declarator'));
  const trailing = declarators.flatMap((part) => part.child('trailing_return_type')?.parts ?? [])[0];
  const type = trailing ?? fn.get('type') ?? declarators.at(-1)?.get('type');
  const has = (kind: string) => declarators.some((part) => part.is(kind));
  if (has('reference_declarator') || /^(?:decltype\()?auto\b|&$/.test(type?.text ?? '')) return 'throw 0;';
  if (has('pointer_declarator')) return 'return 0;';
  if (!type || type.text === 'void') return 'return;';
  // A header may be compiled as C, which has no `{}`.
  return type.is('primitive_type', 'sized_type_specifier') ? 'return 0;' : 'return {};';
}

export const cpp: Language = {
  grammar: 'cpp',
  extensions: ['.cpp', '.cc', '.cxx', '.hpp', '.hh', '.hxx', '.h'],
  normalise: (node) => (node.is('preproc_arg') ? [node.text.trim()] : node.is('\n') ? [] : undefined),
  isLink: (statement) => statement.is('preproc_include'),
  functions: ['function_definition'],
  classes: ['class_specifier', 'struct_specifier', 'union_specifier'],
  nameOf: (node) => nameIn(node.get('declarator')),
  empty(fn) {
    const body = fn.get('body') ?? fn.child('try_statement');
    return guardBlock(body?.is('try_statement') ? body.get('body') : body, `if (1) ${exitOf(fn)}`);
  },
  declarations: ['enum_specifier', 'enumerator', 'alias_declaration', 'preproc_def', 'preproc_function_def'],
  declares(node, isInFunction) {
    if (isInFunction || !node.is('function_definition', 'declaration', 'field_declaration', 'type_definition'))
      return [];
    const declarators = node.parts.filter((part) => part.field === 'declarator');
    return declarators.flatMap((part) => nameIn(part)?.split('.').at(-1) ?? []);
  },
};
