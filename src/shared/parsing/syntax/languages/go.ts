import { type Edit, guardBlock, insert, type Language, plainString, surround } from '../language.ts';
import type { SyntaxNode } from '../node.ts';

/** A bare `return` gives each result its zero value, but only if the results have names. */
function nameResults(result: SyntaxNode | undefined): Edit[] {
  if (!result) return [];
  if (!result.is('parameter_list')) return surround(result, '(_ ', ')');
  return result.parts.filter((part) => !part.get('name')).map(({ start }) => insert(start, '_ '));
}

export const go: Language = {
  grammar: 'go',
  extensions: ['.go'],
  directives: /^\/\/(?:go:(?!generate)|export | ?\+build )/,
  normalise(node) {
    if (node.is('package_clause') || (node.is(';') && !node.parent?.is('for_clause'))) return [];
    // gofmt repeats a build constraint of the old form in the new one.
    if (node.isComment && /^\/\/go:build .*\r?\n\/\/ \+build /.test(node.source.text.slice(node.start, node.end + 12)))
      return [];
    // The comment before `import "C"` is C code.
    if (node.isComment && node.next?.text === 'import "C"') return [node.text];
    return node.is('interpreted_string_literal', 'raw_string_literal') ? plainString(node) : undefined;
  },
  isLink: (statement) => statement.is('import_declaration'),
  isLinkEntry: (node) => node.is('import_spec'),
  functions: ['function_declaration', 'method_declaration', 'func_literal'],
  classes: [],
  assignments: {
    var_spec: ['name', 'value'],
    short_var_declaration: ['left', 'right'],
    assignment_statement: ['left', 'right'],
  },
  nameOf(fn) {
    const [receiver] = fn.get('receiver')?.find((node) => node.is('type_identifier')) ?? [];
    return receiver && `${receiver.text}.${fn.get('name')?.text}`;
  },
  empty(fn) {
    const guard = guardBlock(fn.get('body'), 'if true { return };');
    return guard.length ? [...nameResults(fn.get('result')), ...guard] : [];
  },
  declarations: ['type_spec', 'type_alias', 'const_spec', 'var_spec', 'field_declaration', 'method_elem'],
};
