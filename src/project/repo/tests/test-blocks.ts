// Finds where a file's suites and tests begin and end.
import { matchAt, type SourceText, type Span } from './source-text.ts';
import { type TestForm, testFormsFor } from './test-forms.ts';

/** A test, a suite or the whole file. Its span includes its decorators. */
export interface TestBlock extends Span {
  kind: TestForm['kind'] | 'file';
  /** What is computed at run time is given as `${…}`. */
  title: string;
  /** The title is the name of a function or class. */
  isNamed: boolean;
  /** A suite that the test names itself, as in GoogleTest. */
  suite?: string;
  body: Span;
  /** Its decorators and tables. */
  inputs: Span[];
  /** It is a call without a callback. Its body is the arguments after the title. */
  lacksCallback?: boolean;
  parent?: TestBlock;
  children: TestBlock[];
}

const MODIFIER =
  /\s*\.\s*(each|for|prop|concurrent|sequential|serial|parallel|shuffle|skip|skipIf|runIf|if|todo|only|fails|failing|fail|fixme|ignore|describe|suite|cb|effect)\b/y;
const TAKES_ARGUMENTS = /^(?:each|for|prop|skipIf|runIf|if)$/;
const STRING = /"_*"/y;
const OPENS_ARGUMENTS = /[("]/y;
const COMMA = /,/y;
const STARTS_FUNCTION = /(?:async\s*)?(?:function\b\s*(\w*)|\([^()]*\)\s*=>|\w+\s*=>)/y;
const CALLBACK = /=>|\{(?<=\)(?:\s*(?:async|:[^{}()=]+))?\s*\{)/y;
const ARGUMENTS = /\s*(?:<[^()]*>)?\(/y;
const FUNCTION_NAME = /[^(){};=]*?(\w+|`[^`]+`)\s*(?:<[^()]*>)?\(/y;
const NAME = /(?!do\b)(?:`[^`]+`|[\w:.]*\w[?!]?)/y;

/** What ends a heading, in the languages whose blocks end by indentation. */
const INDENTED_BODY: Record<string, RegExp> = {
  py: /:/y,
  rb: /\bdo\b|[{;]|(?<!,)\n/y,
  ex: /\bdo\b:?|(?<!,)\n/y,
  exs: /\bdo\b:?|(?<!,)\n/y,
  feature: /\n/y,
};
const BRACED_BODY = /[{;}]|=>|=(?<=\)\s*=)|\n(?=\s*(?:@|(?:\w+ )*(?:class|fun|object) ))/y;

function titleIn(source: SourceText, start: number, end: number): string {
  const literal = (from: number, length: number) =>
    source.code
      .slice(from + 1, from + length - 1)
      .replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, hex, char) =>
        hex ? String.fromCharCode(Number.parseInt(hex, 16)) : ({ n: '\n', t: '\t' }[char as string] ?? char),
      );
  let title = '';
  for (let at = source.skipSpace(start); at < end; ) {
    const partEnd = source.find(/\+/y, at, end);
    const length = source.trimEnd(partEnd) - at;
    const isLiteral = matchAt(STRING, source.shape, at)?.[0].length === length;
    title += isLiteral ? literal(at, length) : `\${${source.code.slice(at, at + length).replace(/[{}]/g, '')}}`;
    at = source.skipSpace(partEnd + 1);
  }
  return title;
}

const inside = (source: SourceText, opener: number): Span => ({
  start: opener + 1,
  end: Math.max(opener + 1, source.after(opener) - 1),
});

/** `test.each(table)('title', options, () => body)` */
function readCall(source: SourceText, form: TestForm, start: number, calleeEnd: number): TestBlock | undefined {
  const { shape } = source;
  const inputs: Span[] = [];
  let { kind } = form;
  let at = calleeEnd;
  for (let found = matchAt(MODIFIER, shape, at); found; found = matchAt(MODIFIER, shape, at)) {
    const [text, modifier = ''] = found;
    at += text.length;
    if (modifier === 'describe' || modifier === 'suite') kind = 'suite';
    if (!TAKES_ARGUMENTS.test(modifier)) continue;
    const table = source.find(OPENS_ARGUMENTS, at);
    at = shape[table] === '"' ? shape.indexOf('"', table + 1) + 1 : source.after(table);
    if (!/if$/i.test(modifier)) inputs.push({ start: table, end: at });
  }
  const opening = matchAt(ARGUMENTS, shape, at)?.[0];
  if (!opening || shape.endsWith('function ', start)) return undefined;
  const opener = at + opening.length - 1;
  const isClosed = source.after(opener) > opener + 1;
  const close = isClosed ? source.after(opener) - 1 : source.endOfStatement(start);
  const first = source.skipSpace(opener + 1);

  let rest = { start: first, end: close };
  let title = matchAt(STARTS_FUNCTION, shape, first)?.slice(1).join('');
  if (shape[first] === '{' && source.skipSpace(source.after(first)) >= close - 1) {
    // Deno.test({ name: 'title', fn() {} })
    rest = inside(source, first);
    const name = source.find(/(?<=\bname:)/y, rest.start, rest.end);
    title = titleIn(source, name, source.find(COMMA, name, rest.end));
  } else if (title === undefined) {
    const comma = source.find(COMMA, first, close);
    title = titleIn(source, first, comma);
    rest.start = Math.min(comma + 1, close);
  }

  const callback = source.find(CALLBACK, rest.start, rest.end);
  const lacksCallback = callback === rest.end;
  const bodyStart = shape[callback] === '=' ? source.skipSpace(callback + 2) : callback;
  const expression = { start: bodyStart, end: rest.end };
  const body = lacksCallback ? rest : shape[bodyStart] === '{' ? inside(source, bodyStart) : expression;
  const isSomeMethod =
    shape.slice(start, calleeEnd).includes('.') && !/^(?:Deno|QUnit)\./.test(shape.slice(start, calleeEnd));
  if (lacksCallback && (kind === 'suite' || isSomeMethod)) return undefined;
  // Pest goes on with `->with(table)` or `->skip()`.
  const end = source.extension === 'php' ? source.find(/;/y, close) : Math.min(close + 1, shape.length);
  if (end > close + 1) inputs.push({ start: close + 1, end });
  return { kind, title, isNamed: false, start, end, body, inputs, lacksCallback, children: [] };
}

/** Gherkin's steps need not be indented, so a section runs to the next one's tags or keyword. */
function endOfSection(source: SourceText, kind: TestForm['kind'], from: number): number {
  const next = kind === 'case' ? /\n\s*(?:@.*\s+)*(?:Scenario(?: \w+)?|Example|Rule):/g : /\n\s*(?:@.*\s+)*Rule:/g;
  const isFeature = /Feature:.*$/.test(source.shape.slice(Math.max(0, from - 500), from));
  return source.trimEnd((!isFeature && matchAt(next, source.shape, from)?.index) || source.shape.length);
}

/** `def test_name():`, `it "title" do` or `void name() {`, and the body after it. */
function readHeading(source: SourceText, kind: TestForm['kind'], head: number, titleAt: number): TestBlock {
  const { shape, extension } = source;
  const string = extension === 'feature' ? undefined : matchAt(STRING, shape, titleAt)?.[0];
  const name = string ?? matchAt(extension === 'feature' ? /.*/y : NAME, source.code, titleAt)?.[0] ?? '';
  const titleEnd = titleAt + name.length;
  const title = string ? titleIn(source, titleAt, titleEnd) : name.replaceAll('`', '').trim();
  const start = source.startOfDecorators(head);
  const bodyOpener = INDENTED_BODY[extension];
  const opener = source.find(bodyOpener ?? BRACED_BODY, titleEnd);

  let end = source.after(opener);
  let body = inside(source, opener);
  if (shape[opener] !== '{' || end === opener + 1) {
    const bodyStart = opener + (matchAt(bodyOpener ?? BRACED_BODY, shape, opener)?.[0].length ?? 0);
    end = extension === 'feature' ? endOfSection(source, kind, opener) : source.endOfStatement(head);
    const bodyEnd = extension !== 'py' && /\send$/.test(shape.slice(end - 4, end)) ? end - 3 : end;
    body = { start: Math.min(bodyStart, bodyEnd), end: bodyEnd };
  }
  const inputs = [{ start, end: head }];
  // Pester's -TestCases come after the title.
  if (extension === 'ps1') inputs.push({ start: titleEnd, end: opener });
  const isNamed = !string && name !== '' && extension !== 'feature';
  return { kind, title, isNamed, start, end, body, inputs, children: [] };
}

function readBlock(source: SourceText, form: TestForm, match: RegExpExecArray): TestBlock | undefined {
  const start = source.skipSpace(match.index);
  const end = match.index + match[0].length;
  if (form.accepts?.(source, start) === false) return undefined;
  if (form.style === 'call') return readCall(source, form, start, end);
  if (form.style === 'heading') return { ...readHeading(source, form.kind, start, end), suite: match.groups?.suite };
  const head = source.endOfDecorators(start);
  const [signature, name] = matchAt(FUNCTION_NAME, source.shape, head) ?? [];
  return signature && name ? readHeading(source, form.kind, head, head + signature.lastIndexOf(name)) : undefined;
}

/** Inside a test, a function named `test…` or a call such as `test(input, 5)` is the test's own helper. */
const isPartOf = (parent: TestBlock, block: TestBlock) =>
  block.start < parent.body.start || (parent.kind === 'case' && (block.isNamed || block.lacksCallback === true));

function dropPlainClasses(block: TestBlock): void {
  block.children.forEach(dropPlainClasses);
  block.children = block.children.filter(({ kind, children }) => kind !== 'class' || children.length > 0);
}

/** The file, with its suites and tests nested in it. */
export function findTestBlocks(source: SourceText): TestBlock {
  const body = { start: 0, end: source.shape.length };
  const file: TestBlock = { kind: 'file', title: '', isNamed: false, ...body, body, inputs: [], children: [] };
  const blocks = testFormsFor(source).flatMap((form) =>
    [...source.shape.matchAll(form.pattern)].flatMap((match) => readBlock(source, form, match) ?? []),
  );
  let open = file;
  for (const block of blocks.sort((a, b) => a.start - b.start)) {
    while (open.parent && open.end <= block.start) open = open.parent;
    if (isPartOf(open, block)) continue;
    block.parent = open;
    open.children.push(block);
    open = block;
  }
  dropPlainClasses(file);
  return file;
}

/** All that is nested in a block, in file order. */
export function blocksIn(block: TestBlock, found: TestBlock[] = []): TestBlock[] {
  for (const child of block.children) {
    found.push(child);
    blocksIn(child, found);
  }
  return found;
}

/** The block and those around it, innermost first. */
export const selfAndAncestors = (block?: TestBlock): TestBlock[] =>
  block ? [block, ...selfAndAncestors(block.parent)] : [];

/** The innermost block that holds this offset. */
export function blockAt(block: TestBlock, at: number): TestBlock {
  const child = block.children.find(({ start, end }) => start <= at && at < end);
  return child ? blockAt(child, at) : block;
}

/** What is left of a span without the blocks in it. */
export function spansAround({ start, end }: Span, blocks: readonly Span[]): Span[] {
  const starts = [start, ...blocks.map((block) => block.end)];
  return starts.map((from, at) => ({ start: from, end: blocks[at]?.start ?? end }));
}

export interface Statement extends Span {
  /** The tests and suites in it, as in a loop that makes tests. */
  blocks: TestBlock[];
}

/** The statements directly in a block's body, other than its tests and suites themselves. */
export function statementsIn(source: SourceText, { body, children }: TestBlock): Statement[] {
  const statements: Statement[] = [];
  let next = 0;
  for (let start = source.skipSpace(body.start); start < body.end; ) {
    const child = children[next];
    let end = start + 1;
    if (child && child.start <= start) {
      end = Math.max(end, child.end);
      next++;
    } else if (source.shape[start] !== ';') {
      end = Math.max(end, source.endOfStatement(source.endOfDecorators(start), body.end));
      const first = next;
      while ((children[next]?.start ?? end) < end) end = Math.max(end, children[next++]?.end ?? end);
      statements.push({ start, end, blocks: children.slice(first, next) });
    }
    start = source.skipSpace(end);
  }
  return statements;
}
