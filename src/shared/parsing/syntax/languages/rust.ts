import { guardBlock, type Language, textsOf } from '../language.ts';
import type { SyntaxNode } from '../node.ts';

const TEST_ATTRIBUTE = /^#!?\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:test|rstest)\b)/;
const ZEROS: readonly [type: RegExp, value: string][] = [
  [/^(?:\(\)|)$/, '()'],
  [/^[iu](?:\d+|size)$/, '0'],
  [/^f\d+$/, '0.0'],
  [/^bool$/, 'false'],
  [/^char$/, "'\\0'"],
  [/^&(?:'\w+ )?str$/, '""'],
  [/^&(?:'\w+ )?\[[^;]*\]$/, '&[]'],
  [/^Option</, 'None'],
  [/^String$/, 'String::new()'],
  [/^Vec</, 'Vec::new()'],
  [/^(?:\w+::)*(?:(?:Hash|BTree)(?:Map|Set)<|VecDeque<|PathBuf$|Duration$)/, 'Default::default()'],
  [/^(?:\w+::)?fmt::Result$/, 'Ok(())'],
];

/** Undefined for a type that may have no such value. */
function zeroOf(type: SyntaxNode | undefined): string | undefined {
  if (type?.is('tuple_type')) {
    const zeros = type.parts.map(zeroOf);
    return zeros.includes(undefined) ? undefined : `(${zeros.join(', ')},)`;
  }
  if (/^(?:\w+::)*Result</.test(type?.text ?? '')) {
    const zero = zeroOf(type?.get('type_arguments')?.parts.find((part) => !part.is('lifetime')));
    return zero && `Ok(${zero})`;
  }
  return ZEROS.find(([pattern]) => pattern.test(type?.text ?? ''))?.[1];
}

/** An item's attributes are the nodes before it, and they go where it goes. */
function isTest(node: SyntaxNode): boolean {
  if (node.is('source_file', 'declaration_list'))
    return node.parts.some((part) => part.is('inner_attribute_item') && TEST_ATTRIBUTE.test(part.text));
  if (node.is('attribute_item')) return !!node.next && isTest(node.next);
  for (let before = node.previous; before?.is('attribute_item'); before = before.previous)
    if (TEST_ATTRIBUTE.test(before.text)) return true;
  return false;
}

export const rust: Language = {
  grammar: 'rust',
  extensions: ['.rs'],
  // A macro's arguments are not parsed, so only their commas keep them apart.
  normalise: (node) =>
    node.is(',') && node.parent?.type.startsWith('token_') && !node.next?.is(')', ']', '}') ? [','] : undefined,
  isTest,
  isLink: (statement) =>
    statement.is('use_declaration', 'extern_crate_declaration') || (statement.is('mod_item') && !statement.get('body')),
  isLinkEntry: (node) => node.isNamed && !!node.parent?.is('use_list'),
  functions: ['function_item'],
  classes: ['impl_item', 'trait_item', 'mod_item'],
  nameOf: (node) => (node.is('impl_item') ? node.get('type')?.text.replace(/<[\s\S]*|\s/g, '') : undefined),
  empty(fn) {
    const body = fn.get('body');
    const zero = zeroOf(fn.get('return_type'));
    const attribute = body?.parts.findLast((part) => part.is('inner_attribute_item'));
    return guardBlock(body, `if true { ${zero ? `return ${zero}` : 'unimplemented!()'}; }`, attribute);
  },
  declarations: [
    'const_item',
    'enum_item',
    'enum_variant',
    'field_declaration',
    'function_signature_item',
    'macro_definition',
    'static_item',
    'struct_item',
    'type_item',
    'union_item',
  ],
  declares(node) {
    const exported = (path: SyntaxNode | undefined): string[] => {
      const inner = path?.get('alias') ?? path?.get('list') ?? path?.get('name');
      if (inner) return exported(inner);
      return path?.is('use_list') ? path.parts.flatMap(exported) : textsOf(path?.is('identifier') ? path : undefined);
    };
    return node.is('use_declaration') && node.child('visibility_modifier') ? exported(node.get('argument')) : [];
  },
};
