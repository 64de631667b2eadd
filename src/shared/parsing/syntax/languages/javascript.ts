import { type Edit, guardBlock, insert, type Language, type Parts, quoted, textsOf } from '../language.ts';
import type { SyntaxNode } from '../node.ts';

const FUNCTIONS = [
  'function_declaration',
  'generator_function_declaration',
  'function_expression',
  'generator_function',
  'arrow_function',
  'method_definition',
];
const VARIABLES = ['lexical_declaration', 'variable_declaration'];
const EXPORTS = /^(?:module\.exports|exports)(?:\.([\w$]+))?$/;
/** Always true, though no compiler knows it: so the old body is not unreachable, and no type is narrowed. */
const ALWAYS = "''.length === 0";

function normalise(node: SyntaxNode): Parts | undefined {
  const { parent } = node;
  switch (node.type) {
    case ';':
      return (parent?.is('empty_statement') ? parent.parent : parent)?.is('for_statement') ? undefined : [];
    case 'string': {
      const content = node.text.slice(1, -1);
      return [node.field === 'key' && /^[\w$]+$/.test(content) ? content : quoted(content)];
    }
    case 'template_string':
      return node.field === 'arguments' || node.child('template_substitution')
        ? undefined
        : [quoted(node.text.slice(1, -1))];
    case 'number':
      return [node.text.endsWith('n') ? node.text.toLowerCase() : String(Number(node.text.replaceAll('_', '')))];
    case 'identifier':
      return node.field === 'parameter' && parent?.is('arrow_function') ? ['(', node.text, ')'] : undefined;
    case 'arguments':
      return parent?.is('new_expression') && !node.parts.length ? [] : undefined;
    case 'export':
    case 'default':
      return parent?.is('export_statement') && !parent.parent?.parent && !isLink(parent) ? [] : undefined;
    case 'jsx_element':
      return jsxParts(node);
    default:
      return undefined;
  }
}

/** Joins the text between tags as JSX does, so that it can be wrapped in any way. */
function jsxParts(element: SyntaxNode): Parts {
  const parts: (SyntaxNode | string)[] = [];
  let text = '';
  let done = element.start;
  for (const child of element.children) {
    if (child.is('jsx_text', 'html_character_reference')) continue;
    const between = element.source.text.slice(done, child.start);
    text += between.replace(/^[ \t\r]*\n[ \t\r\n]*|[ \t\r]*\n[ \t\r\n]*$/g, '').replace(/[ \t\r]*\n[ \t\r\n]*/g, ' ');
    done = child.end;
    if (/^\{(['"]) \1\}$/.test(child.text)) text += ' ';
    else if (!child.is('jsx_expression') || child.parts.length) {
      parts.push(...(text ? [text] : []), child);
      text = '';
    }
  }
  return parts;
}

const isRequire = (node: SyntaxNode | undefined): boolean =>
  node?.is('member_expression') ? isRequire(node.get('object')) : node?.get('function')?.text === 'require';

const isReference = (node: SyntaxNode | undefined) =>
  node?.is('identifier', 'shorthand_property_identifier') || isRequire(node);

/** Whether a value holds only names, and functions, which are compared by themselves. */
function isExportList(node: SyntaxNode | undefined): boolean {
  if (!node?.is('object')) return isReference(node);
  return node.parts.every((member) => {
    const value = member.is('pair', 'spread_element') ? member.parts.at(-1) : member;
    return isReference(value) || value?.is(...FUNCTIONS);
  });
}

function isLink(statement: SyntaxNode): boolean {
  const [first] = statement.parts;
  if (statement.is('import_statement')) return true;
  if (statement.is('export_statement'))
    return (
      !statement.get('declaration') &&
      (!!statement.child('export_clause', '*', 'namespace_export') || isExportList(first))
    );
  if (statement.is(...VARIABLES)) return statement.parts.every((declarator) => isRequire(declarator.get('value')));
  if (!statement.is('expression_statement') || !first) return false;
  if (first.is('string')) return first.text.slice(1, -1) === 'use strict';
  return isRequire(first) || (EXPORTS.test(first.get('left')?.text ?? '') && isExportList(first.get('right')));
}

function boundNames(pattern: SyntaxNode | undefined): string[] {
  if (!pattern) return [];
  if (pattern.is('identifier', 'shorthand_property_identifier_pattern')) return [pattern.text];
  const inner = pattern.get('left') ?? pattern.get('value');
  return inner ? boundNames(inner) : pattern.parts.flatMap(boundNames);
}

const variableNames = (declaration: SyntaxNode) => declaration.parts.flatMap((part) => boundNames(part.get('name')));

const memberNames = (object: SyntaxNode | undefined): string[] =>
  object?.is('object')
    ? textsOf(...object.parts.map((member) => (member.children.length ? member.get('key') : member)))
    : [];

function declares(node: SyntaxNode, isInFunction: boolean): string[] {
  if (node.is('assignment_expression')) {
    const target = node.get('left')?.text ?? '';
    const exported = EXPORTS.exec(target);
    if (exported) return exported[1] ? [exported[1]] : memberNames(node.get('right'));
    const isMethod = !isInFunction && node.get('right')?.is(...FUNCTIONS);
    return (isMethod ? /\.([\w$]+)$/ : /^this\.([\w$#]+)$/).exec(target)?.slice(1) ?? [];
  }
  if (isInFunction) return [];
  if (node.is(...VARIABLES)) {
    const isTopLevel = node.parent?.is('program', 'export_statement', 'ambient_declaration');
    return isTopLevel && (node.field === 'declaration' || !isLink(node)) ? variableNames(node) : [];
  }
  if (node.is('export_specifier')) return textsOf(node.get('alias') ?? node.get('name'));
  if (node.is('namespace_export')) return textsOf(...node.parts);
  if (node.is('export_statement')) return memberNames(node.get('value'));
  if (node.is('pair')) return node.get('value')?.is(...FUNCTIONS) ? textsOf(node.get('key')) : [];
  return node.is('field_definition') ? textsOf(node.get('property')) : [];
}

/** TypeScript wants each of these assigned before a constructor returns. */
const requiredFields = (classBody: SyntaxNode | undefined): string[] =>
  (classBody?.parts ?? [])
    .filter(
      (member) => member.is('public_field_definition') && !member.child('=', '?', '!', 'static', 'declare', 'abstract'),
    )
    .flatMap((field) => textsOf(field.child('property_identifier', 'private_property_identifier')));

/** `nothing` is `undefined`, cast to fit any return type. */
export function emptyFunction(fn: SyntaxNode, nothing: string): Edit[] {
  const body = fn.get('body');
  if (!body) return [];
  if (!body.is('statement_block')) return [insert(body.start, `${ALWAYS} ? ${nothing} : `)];
  const statements = body.parts;
  const firstCode = statements.find((part) => !(part.is('expression_statement') && part.parts[0]?.is('string')));
  if (!firstCode) return [];
  const guard = (exit: string, kept = statements[statements.indexOf(firstCode) - 1]) =>
    guardBlock(body, `${kept && !kept.text.endsWith(';') ? '; ' : ''}if (${ALWAYS}) { ${exit} }`, kept);

  if (fn.parent?.is('class_body') && fn.get('name')?.text === 'constructor') {
    const isSuperCall = (node: SyntaxNode) => node.is('super') && node.field === 'function';
    const superCall = statements.findLast((part) => part.find(isSuperCall, ['class_body']).length);
    const fields = requiredFields(fn.parent).map((name) => `this.${name} = ${nothing}; `);
    return guard(`${fields.join('')}return;`, superCall);
  }
  // Returning a value from a function that has none would change the type that is inferred for it.
  const returnsValue =
    fn.get('return_type') ||
    statements.at(-1)?.is('throw_statement') ||
    body.find((node) => node.is('return_statement'), FUNCTIONS).some(({ parts }) => parts.length);
  return guard(returnsValue && !fn.child('set') ? `return ${nothing};` : 'return;');
}

export const javascript = {
  grammar: 'javascript',
  extensions: ['.js', '.jsx', '.mjs', '.cjs'],
  directives: /^\/[/*][\s*]*@jsx/,
  normalise,
  isTest: (node) =>
    node.is('if_statement') && /^\(\s*import\.meta\.vitest\s*\)$/.test(node.get('condition')?.text ?? ''),
  isLink,
  isLinkEntry: (node) =>
    node.is('import_specifier', 'export_specifier', 'namespace_import') ||
    (node.isNamed && !!node.parent?.is('object', 'object_pattern')) ||
    (node.is('identifier') && !!node.parent?.is('import_clause')),
  exportsOf(statement) {
    if (!statement.is('export_statement')) return [];
    const declaration = statement.get('declaration');
    if (!declaration || statement.child('default')) return ['default'];
    return declaration.is(...VARIABLES) ? variableNames(declaration) : textsOf(declaration.get('name'));
  },
  functions: FUNCTIONS,
  classes: ['class_declaration', 'class'],
  assignments: {
    variable_declarator: ['name', 'value'],
    assignment_expression: ['left', 'right'],
    pair: ['key', 'value'],
    field_definition: ['property', 'value'],
  },
  nameOf: (node) => (node.field === 'value' && node.parent?.is('export_statement') ? 'default' : undefined),
  empty: (fn) => emptyFunction(fn, '/** @type {never} */ (undefined)'),
  declarations: [],
  declares,
} satisfies Language;
