import { type Edit, insert, type Language, type Parts, quoted, textsOf } from '../language.ts';
import type { SyntaxNode } from '../node.ts';

const TUPLES = ['tuple', 'expression_list', 'pattern_list', 'tuple_pattern'];
const IMPORTS = ['import_statement', 'import_from_statement'];

/** The last name in `typing.Generic[T]` or `typing.cast(…)`. */
const baseName = (node: SyntaxNode | undefined): string =>
  /^(?:\w+\.)*(\w+)/.exec(node?.text.replace(/^@/, '') ?? '')?.[1] ?? '';

const isTypeChecking = (node: SyntaxNode) =>
  node.is('if_statement') && /^(?:\w+\.)?TYPE_CHECKING$/.test(node.get('condition')?.text ?? '');

/** A docstring, `pass` or `...`. */
function doesNothing(statement: SyntaxNode): boolean {
  const [value, ...others] = statement.parts;
  if (!statement.is('expression_statement') || !value || others.length) return statement.is('pass_statement');
  return (
    value.is('ellipsis', 'string', 'concatenated_string') && !value.find((node) => node.is('interpolation')).length
  );
}

function isTypeAssignment(assignment: SyntaxNode): boolean {
  const value = assignment.get('right');
  if (baseName(assignment.get('type')) === 'TypeAlias') return true;
  if (value?.is('call')) return /^(?:TypeVar|TypeVarTuple|ParamSpec)$/.test(baseName(value));
  if (value) return value.is('subscript') && /^(?:Union|Optional|Literal|Callable|Annotated)$/.test(baseName(value));
  // In a dataclass or a model, a bare annotation makes a field.
  const owner = assignment.parent?.parent?.parent;
  return !(owner?.is('class_definition') && (owner.get('superclasses') || owner.parent?.is('decorated_definition')));
}

function isType(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'type':
      return node.isNamed;
    case 'type_parameter':
    case 'type_alias_statement':
    case '->':
      return true;
    case ':':
      return node.next?.field === 'type';
    case 'future_import_statement':
      return node.parts.every(({ text }) => text === 'annotations');
    case 'assignment':
      return isTypeAssignment(node);
    case 'if_statement':
      return isTypeChecking(node) && !node.get('alternative');
    case 'block':
      return !!node.parent && isTypeChecking(node.parent);
    case 'decorated_definition':
      return node.parts.some((part) => part.is('decorator') && baseName(part) === 'overload');
    case 'decorator':
      return /^(?:final|override)$/.test(baseName(node));
    case 'subscript':
      return node.parent?.field === 'superclasses' && baseName(node) === 'Generic';
    case 'class_definition':
      return (
        !!node.get('superclasses')?.parts.some((base) => /^(?:Protocol|TypedDict)$/.test(baseName(base))) &&
        !node.find((inner) => inner.is('function_definition')).some((method) => empty(method).length)
      );
    default:
      // Of `cast(T, value)`, only the value counts.
      if (node.field === 'function') return isCast(node.parent);
      return node.parent?.field === 'arguments' && isCast(node.parent.parent) && node !== node.parent.parts[1];
  }
}

const isCast = (node: SyntaxNode | undefined): boolean =>
  /^(?:(?:t|typing)\.)?cast$/.test(node?.get('function')?.text ?? '') && node?.get('arguments')?.parts.length === 2;

/** One spelling for a string, whatever its quotes and prefix, and however it is split over lines. */
function stringParts(strings: SyntaxNode[]): Parts {
  const prefixOf = ({ children }: SyntaxNode) => children[0]?.text.toLowerCase() ?? '';
  const parts: (SyntaxNode | string)[] = strings.some((string) => prefixOf(string).includes('b')) ? ['b'] : [];
  let text = '';
  for (const string of strings) {
    for (const part of string.children.slice(1, -1)) {
      if (part.is('string_content')) {
        const escaped = prefixOf(string).includes('r') ? part.text.replaceAll('\\', '\\\\') : part.text;
        // Only in an f-string does a doubled brace stand for one.
        text += prefixOf(string).includes('f') ? escaped.replace(/([{}])\1/g, '$1') : escaped;
      } else {
        parts.push(quoted(text), part);
        text = '';
      }
    }
  }
  return [...parts, quoted(text)];
}

function normalise(node: SyntaxNode): Parts | undefined {
  if (node.is(';', 'line_continuation') || doesNothing(node)) return [];
  if (node.is('string')) return stringParts([node]);
  if (node.is('concatenated_string')) return stringParts(node.parts);
  if (node.is('argument_list') && node.parts.length === 1 && node.child('generator_expression'))
    return node.child('generator_expression')?.children;
  if (node.is('format_specifier')) return [node.text];
  if (node.is('integer', 'float')) return [node.text.toLowerCase().replaceAll('_', '')];
  if (node.is(...TUPLES)) return node.child(',') || !node.parts.length ? [',', ...node.parts] : node.parts;
  // `x[1,]` has a tuple as its index, and `1,` is one.
  if (node.is(',') && node.parent?.is('subscript', 'expression_statement'))
    return node.parent.child(',') === node ? [','] : [];
  if (node.is('(', ')') && node.parent?.is('with_clause')) return [];
  if (node.field === 'superclasses' && node.parts.every(isType)) return [];
  return undefined;
}

function empty(fn: SyntaxNode): Edit[] {
  const body = fn.get('body');
  if (!body || body.is('none')) return [];
  if (fn.is('lambda')) return [insert(body.start, 'None if True else ')];
  const [first] = body.parts;
  if (!first || body.parts.every(doesNothing)) return [];
  // A bare `return`, because an async generator may not return a value.
  if (doesNothing(first)) return [insert(first.end, '; return')];
  if (!first.find((node) => node.is('block')).length) return [insert(first.start, 'return; ')];
  // A compound statement must start its line.
  const { text } = fn.source;
  const lineBreak = text.lastIndexOf('\n', first.start);
  return [insert(first.start, `return${text.slice(lineBreak - (text[lineBreak - 1] === '\r' ? 1 : 0), first.start)}`)];
}

function declares(node: SyntaxNode, isInFunction: boolean): string[] {
  const targets = (target: SyntaxNode): SyntaxNode[] =>
    target.is(...TUPLES, 'list_pattern', 'list_splat_pattern') ? target.parts.flatMap(targets) : [target];
  const left = node.get('left');
  if (left && node.is('assignment')) {
    const pattern = isInFunction ? /^(?:self|cls)\.([\p{L}\w]+)$/u : /^([\p{L}\w]+)$/u;
    if (left.text === '__all__') return textsOf(...(node.get('right')?.parts ?? []));
    return targets(left).flatMap(({ text }) => pattern.exec(text)?.[1] ?? []);
  }
  if (isInFunction) return [];
  if (node.is('type_alias_statement')) return [baseName(left)];
  // A package exports what its `__init__.py` imports.
  const isExported = node.field === 'name' && node.parent?.is('import_from_statement');
  return isExported && /(?:^|\/)__init__\.pyi?$/.test(node.source.path) ? textsOf(node.get('alias') ?? node) : [];
}

export const python: Language = {
  grammar: 'python',
  extensions: ['.py', '.pyi', '.pyw'],
  typeFiles: /\.pyi$/,
  normalise,
  isType,
  isLink: (statement) => statement.is(...IMPORTS) || statement.parts[0]?.get('left')?.text === '__all__',
  isLinkEntry: (node) => node.is('string') || (node.field === 'name' && !!node.parent?.is(...IMPORTS)),
  functions: ['function_definition', 'lambda'],
  classes: ['class_definition'],
  assignments: { assignment: ['left', 'right'], pair: ['key', 'value'] },
  empty,
  declarations: [],
  declares,
};
