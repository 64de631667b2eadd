// Finds YAML errors that need no schema, and the position of a value in the text.
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, visit, type YAMLError } from 'yaml';
import type { ValidationIssue } from './schema-errors.ts';

export interface YamlIssue {
  offset: number;
  message: string;
}

const QUOTE_IT = 'Put text in quotes if it holds ": " or starts with one of * ! { [ & @ `.';
const TABS = 'This line is indented with a tab. YAML allows only spaces there.';
const NO_BREAK = 'This is a no-break space. Use a plain one.';

const WORDING: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: TABS,
  MULTIPLE_DOCS: 'A second YAML document starts here. Keep one document in the file.',
  BLOCK_AS_IMPLICIT_KEY: `This is not valid YAML. Check the indentation of this line and the next. ${QUOTE_IT}`,
  TAG_RESOLVE_FAILED: `YAML reads a leading ! as a tag. ${QUOTE_IT}`,
  UNEXPECTED_TOKEN: `This is not valid YAML. ${QUOTE_IT}`,
  RESOURCE_EXHAUSTION: 'The file is nested too deeply.',
};

/** Common mistakes for which the parser's own message would mislead. */
const ROOT_CAUSES: Array<[RegExp, string]> = [
  [/^<{7} /m, 'Git left a merge conflict here. Resolve it.'],
  [/^```/m, 'This is a Markdown code fence. Remove it, and the one that closes it.'],
  [/\u00a0(?<=(?:^ *|[:-]).)/m, NO_BREAK],
  [/\t(?<=^ *\t)(?=[ \t]*[^\s#])/m, TABS],
];

const startOf = (node: unknown): number | undefined => (isNode(node) ? node.range?.[0] : undefined);

/** Only the first error is reported, as later ones mostly follow from it. */
function firstParserIssue(doc: Document, text: string): YamlIssue | undefined {
  const error = doc.errors[0] ?? doc.warnings[0];
  if (!error) return undefined;
  for (const [pattern, message] of ROOT_CAUSES) {
    const offset = text.search(pattern);
    if (offset >= 0) return { offset, message };
  }
  return { offset: error.pos[0], message: WORDING[error.code] ?? `This is not valid YAML: ${error.message}.` };
}

export function findSyntaxIssues(doc: Document, text: string): YamlIssue[] {
  const first = firstParserIssue(doc, text);
  if (first) return [first];
  const issues: YamlIssue[] = [];
  const report = (node: unknown, message: string) => issues.push({ offset: startOf(node) ?? 0, message });
  const anchors = new Set<string>();
  visit(doc, (_, node, parents) => {
    if (isAlias(node)) {
      if (!anchors.has(node.source)) report(node, `YAML reads \`*${node.source}\` as an alias. ${QUOTE_IT}`);
      if (parents.some((parent) => 'anchor' in parent && parent.anchor === node.source)) {
        report(node, 'This alias refers to a value that contains it.');
      }
    } else if (isNode(node) && node.anchor) anchors.add(node.anchor);
    if (!isMap(node)) return;
    // The parser's own check for repeated keys takes quadratic time.
    const seen = new Set<string>();
    for (const { key } of node.items) {
      if (!isScalar(key)) report(key, `A key must be plain text. ${QUOTE_IT}`);
      else if (String(key).startsWith('\u00a0')) report(key, NO_BREAK);
      else if (seen.has(String(key))) report(key, `The key \`${key}\` appears twice. Keep one.`);
      seen.add(String(key));
    }
  });
  return issues;
}

/** The offset of the value at a path or, if that is absent, of its nearest parent. */
export function issueOffset(doc: Document, { at, inKey }: ValidationIssue): number {
  let node: unknown = doc.contents;
  let offset = startOf(node) ?? 0;
  for (const [depth, name] of at.entries()) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(name)) : undefined;
    node = isSeq(node) ? node.items[Number(name)] : pair?.value;
    offset = startOf(inKey && depth === at.length - 1 ? pair?.key : node) ?? offset;
  }
  return offset;
}
