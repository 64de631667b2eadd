import { insert, type Language, plainString, surround, textsOf } from '../language.ts';

const REQUIRE = /^(?:require|require_relative)$/;

export const ruby: Language = {
  grammar: 'ruby',
  extensions: ['.rb', '.rake'],
  directives: /^#\s*(?:frozen_string_literal|(?:en)?coding):/,
  normalise(node) {
    if (node.is(';', 'empty_statement')) return [];
    if (node.is('parenthesized_statements') && node.parts.length === 1) return node.parts;
    // These are the same with and without their parentheses.
    if (node.is('argument_list', 'method_parameters'))
      return node.parts.length || node.parent?.child('super') ? ['(', ...node.parts] : [];
    if (node.is('block', 'do_block')) return ['do', ...node.parts];
    return node.is('string') ? plainString(node) : undefined;
  },
  isLink: (statement) => statement.is('call') && REQUIRE.test(statement.get('method')?.text ?? ''),
  functions: ['method', 'singleton_method', 'lambda', 'block', 'do_block'],
  classes: ['class', 'module'],
  assignments: { assignment: ['left', 'right'] },
  empty(fn) {
    const body = (fn.is('lambda') ? fn.get('body') : fn)?.get('body');
    if (!body) return [];
    if (!body.is('body_statement', 'block_body')) return surround(body, 'true ? nil : (', ')');
    return body.parts
      .slice(0, 1)
      .map(({ start }) => insert(start, `${/method/.test(fn.type) ? 'return' : 'next'} if true; `));
  },
  declarations: ['alias'],
  declares(node, isInFunction) {
    if (isInFunction) return [];
    if (node.is('constant') && node.field === 'left' && node.parent?.is('assignment')) return [node.text];
    return /^attr_/.test(node.get('method')?.text ?? '') ? textsOf(...(node.get('arguments')?.parts ?? [])) : [];
  },
};
