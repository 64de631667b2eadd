// Splits a test file into its cases and the statements around them, and says which new lines in each would test something.
import { basename } from 'node:path';
import { getOrCompute, lazy } from '../../../shared/lazy.ts';
import { fingerprintOf } from './fingerprint.ts';
import { mayRun, type Skip, skipDetector } from './skipped-tests.ts';
import type { SourceText, Span } from './source-text.ts';
import { blocksIn, findTestBlocks, type Statement, spansAround, statementsIn, type TestBlock } from './test-blocks.ts';

export interface TestPart {
  /** A case's title or a declaration's name, by which its earlier version is found. */
  name?: string;
  isCase: boolean;
  /** Its own code, without its title or the cases in it. */
  spans: Span[];
  skip: Skip | undefined;
  /** Whether these lines, which it has gained, test something. They have `""` for each string. */
  isTestedBy(lines: string[], existedBefore: boolean): boolean;
}

const anyOf = (words: string) => `(?:${words.trim().split(/\s+/).join('|')})`;

const WORD = /\w+|\$\w*/g;
const NO_OP =
  /^(?:(?:pass|return|await|null|nil|None|undefined|void 0|Ok|todo !|unimplemented !|t \. Parallel|console \. log(?: \( "[^"]*")?|[.:,(){}])(?: |$))*$/;
const ASSERTION =
  /\b(?:\w*[Aa]ssert|ASSERT|[Ee]xpect(?!ed)|EXPECT|should\b|(?:[sS]trict|[dD]eep)Equal|(?:t|tap)\.(?:equal|same|is|ok|Error|Fatal)|require\.[A-Z])/;
/** How a script without an assertion library fails. */
const FAILURE = /\b(?:throw|raise|panic|abort|exit(?:\(|Code = )1)\b/;
const TYPE_ASSERTION = /\b(?:Expect|Assert)\w*<|\bexpect(?:Type|Error|Assignable)|\bassert_?[tT]ype/;
const ROW = /^(?:["[({\d-]|yield\b|return [[({"])|,$|\b(?:Arguments\.of|arguments|InlineData)\(/;
const ADDS_ROWS = /\b(\w+)(?:\.(?:push|append|extend|update|add)\(| \+= |\[""\] = | = append\()/;
const LOOP = /^(?:for|foreach|while)\b|\.(?:forEach|map|each\w*)\b/;
const CONTROL = /^(?:(?:if|unless|else|try|with|do|switch|begin)\b|[({!])/;
const CALL_WITH_ARGUMENTS = /[\w>!](?<!\bfor|\bwhile)\s?\(\s*[^\s)]|\w! ?[{[]/;
const STARTS_WITH_CALL = /^(?:(?:await|new|void|var _ =) )*[\w$:]+\s*[.(<!"]/;
/** Ruby and Elixir need no parentheses. */
const COMMAND = /^[a-z][\w.]* [\w":]/;
const EMPTY_CALLBACK = /^[\w$.]+\(\s*"",[^{}]*\{\s*\}\s*\)$/;

const IMPORT =
  /^(?:(?:pub |await )?(?:import|from|package|using|use|mod|extern|alias|require(?:_\w+)?)\b(?!\.[A-Z])|#|<\?|export (?:type )?[*{])|^[^\n]*= (?:await import|require)\(/;
const SET_UP = new RegExp(
  String.raw`^(?:await )?(?:${anyOf(`
    console vi jest sinon mock chai process Object sys os warnings logging pytest unittest Cypress RSpec ExUnit`)}\.|(?:[\w$]+\.)*${anyOf(`
    before\\w* after\\w* Before\\w+ After\\w+ around set_?[uU]p\\w* tear_?[dD]own\\w* print\\w* puts log use uses extend include config\\w*
    register\\w* add\\w*Serializer set[A-Z]\\w* skip todo fixme x?describe context suite module plan subject attr_\\w+ private declare`)}\b)`,
);
/** Files that tests load, and that no runner runs for their own sake. */
const SUPPORT_FILE = /^(?!test_|.*[._-](?:test|spec)\.).*(?:setup|conftest|config|helper|util|support|common|mock)/i;
const TYPE_TEST_FILE = /[.-](?:test|spec)-d\.|\.types?\.(?:test|spec)\./;

const FUNCTION =
  /^(?:[\w()]+ )*?(?:function\*?|def|defp|func|fn|fun|class|struct|impl|interface|enum|trait|module|macro_rules!) (?:\([^()]*\) |self\.)?([\w$]+)|^(?!await |new |return |assert )(?:[\w<>[\],.?]+ +)+(\w+) ?\([^{;]*\{/;
const VARIABLE =
  /^(?:let!?\(:|[^=(){}\n:"]*?(?=[\w$]+(?:\[\w*\])*\s*(?::[^=\n]+)?[+:]?=(?![=>])))([\w$]+)|^export (default)\b/;
const GROUPED_VARIABLES = /^(?:var|const) \(/;
const HOLDS_FUNCTION = /^[^=]*=\s*(?:async\b|function\b|func\b|lambda\b|(?:<.*>)?(?:\([^()]*\)|\w+)(?::[^=\n]+)?\s*=>)/;
const GIVES_DATA = /@(?:\w+\.)*(?:fixture|Parameters|DataProvider)\b|function \w*[pP]rovide/;
/** Mocha's and nodeunit's style, in which a file exports its tests. */
const EXPORTS_TESTS = /^(?:module\.)?exports\b/;
/** A class that runs its parent's tests with other settings. */
const INHERITS_TESTS = /^class (?:Test\w+|\w+Tests?)\((?!(?:\w+\.)*(?:\w*TestCase|object)?\))/;

function declaredNames(code: string): string[] {
  if (GROUPED_VARIABLES.test(code)) return code.match(/(?<=^\t)\w+/gm) ?? [];
  if (CONTROL.test(code) || /^(?:for|while|assert)\b/.test(code)) return [];
  const opening = code.slice(0, 300);
  return (FUNCTION.exec(opening) ?? VARIABLE.exec(opening))?.slice(1).filter(Boolean) ?? [];
}

class TestFile {
  readonly #root: TestBlock;
  readonly #skipOf: (block: TestBlock) => Skip | undefined;
  readonly #cases: TestBlock[];
  readonly #groups: TestBlock[];
  readonly #statements: { statement: Statement; group: TestBlock; code: string; names: string[] }[];

  constructor(
    readonly path: string,
    readonly source: SourceText,
    readonly otherCases: string,
  ) {
    this.#root = findTestBlocks(source);
    this.#skipOf = skipDetector(source, this.#root);
    const blocks = blocksIn(this.#root);
    this.#cases = blocks.filter(({ kind }) => kind === 'case');
    this.#groups = [this.#root, ...blocks.filter(({ kind }) => kind !== 'case')];
    this.#statements = this.#groups.flatMap((group) =>
      statementsIn(source, group).map((statement) => {
        const code = source.withoutStrings({ start: source.endOfDecorators(statement.start), end: statement.end });
        return { statement, group, code, names: statement.blocks.length ? [] : declaredNames(code) };
      }),
    );
  }

  parts(): TestPart[] {
    const cases = this.#cases.map((block) => ({
      name: block.title,
      isCase: true,
      spans: [...block.inputs, ...spansAround(block.body, block.children)],
      skip: this.#skipOf(block),
      isTestedBy: () => this.#hasBody(block) || (block.inputs.length > 0 && this.#holdsTest(block.children)),
    }));
    const suiteTables = this.#groups
      .filter(({ inputs }) => inputs.some(({ start, end }) => start < end))
      .map((suite) => ({
        isCase: false,
        spans: suite.inputs,
        skip: this.#skipOf(suite),
        isTestedBy: (lines: string[]) =>
          this.#holdsTest(suite.children) && (!suite.isNamed || lines.some((it) => ROW.test(it) || /param/i.test(it))),
      }));
    const statements = this.#statements.map(({ statement, group, code, names }) => ({
      name: names[0],
      isCase: false,
      spans: spansAround(statement, statement.blocks),
      skip: this.#skipOf(group),
      isTestedBy: (lines: string[], existedBefore: boolean) => {
        if (statement.blocks.length) return this.#holdsTest(statement.blocks) && this.#feedsCases(statement, lines);
        if (IMPORT.test(code)) return false;
        if (this.#extendsTable(code, names)) return true;
        if (!names.length || code.startsWith('var _ =')) return this.#isCheck(code);
        if (this.#isDeclaredTest(code)) return true;
        return this.#changesInput(this.source.withoutStrings(statement), code, names, lines, existedBefore);
      },
    }));
    return [...cases, ...suiteTables, ...statements];
  }

  #hasBody({ body, children }: TestBlock): boolean {
    if (/^\s*return *[;\n]/.test(this.source.shape.slice(body.start, body.end))) return false;
    return spansAround(body, children).some((span) => !NO_OP.test(fingerprintOf(this.source, span)));
  }

  #holdsTest(blocks: TestBlock[]): boolean {
    const isTest = (block: TestBlock) => mayRun(this.#skipOf(block)) && this.#hasBody(block);
    return blocks.some((block) => isTest(block) || this.#holdsTest(block.children));
  }

  /** Code around cases matters if it is the loop that makes them, or their table. */
  #feedsCases({ start, blocks }: Statement, lines: string[]): boolean {
    const opening = this.source.withoutStrings({ start, end: blocks[0]?.start ?? start });
    return LOOP.test(opening) || lines.some((line) => ROW.test(line));
  }

  /** An assertion outside any case, or a call of a helper that makes tests. */
  #isCheck(code: string): boolean {
    if (SET_UP.test(code) || EMPTY_CALLBACK.test(code)) return false;
    if (SUPPORT_FILE.test(basename(this.path)) && !this.#cases.length) return false;
    if (this.#asserts(code)) return true;
    if (CONTROL.test(code) && !LOOP.test(code)) return false;
    if (/^(?:rb|exs?)$/.test(this.source.extension) && COMMAND.test(code)) return true;
    return (LOOP.test(code) || STARTS_WITH_CALL.test(code)) && CALL_WITH_ARGUMENTS.test(code);
  }

  #asserts(code: string): boolean {
    return ASSERTION.test(code) || (!this.#cases.length && FAILURE.test(code));
  }

  #extendsTable(code: string, names: string[]): boolean {
    const table = ADDS_ROWS.exec(code)?.[1];
    if (!table || names.some((name) => name !== table && name !== 'init')) return false;
    return this.#statements.some((it) => it.code !== code && it.names.includes(table)) && this.#usedWords().has(table);
  }

  #isDeclaredTest(code: string): boolean {
    if (INHERITS_TESTS.test(code)) return true;
    if (EXPORTS_TESTS.test(code) && /[._-](?:test|spec)\./.test(this.path))
      return ASSERTION.test(code) || /\btest\.\w+\(/.test(code);
    if (FUNCTION.test(code.slice(0, 300)) || HOLDS_FUNCTION.test(code)) return false;
    return TYPE_ASSERTION.test(code) || (TYPE_TEST_FILE.test(this.path) && /^[^=]*:.*=|\bsatisfies\b/.test(code));
  }

  /**
   * Whether a declaration changed what the tests are given or what they check. A new one does not: a case that uses it
   * has changed too. The exception is a script's function, which is its test.
   */
  #changesInput(decorated: string, code: string, names: string[], lines: string[], existedBefore: boolean): boolean {
    const isFunction = FUNCTION.test(code.slice(0, 300)) || HOLDS_FUNCTION.test(code);
    const isUsed = () => names.some((name) => name === 'main' || this.#usedWords().has(name));
    if (isFunction && lines.some((line) => this.#asserts(line)) && (existedBefore || !this.#cases.length) && isUsed())
      return true;
    if (!existedBefore) return false;
    const hasRow = lines.some((line) => ROW.test(line));
    if (GIVES_DATA.test(decorated)) return hasRow || isUsed();
    if (isFunction) return hasRow && isUsed();
    // A file without cases keeps its tables for other files.
    return (hasRow && !this.#cases.length) || isUsed();
  }

  /** The words in the code that runs, and in the declarations that it names. */
  readonly #usedWords = lazy(() => {
    const words = new Set<string>(this.otherCases.match(WORD));
    const add = ({ start, end }: Span) => {
      for (const word of this.source.code.slice(start, end).match(WORD) ?? []) words.add(word);
    };
    for (const block of this.#cases) if (mayRun(this.#skipOf(block))) add(block);
    for (const suite of this.#groups)
      if (mayRun(this.#skipOf(suite))) add({ start: suite.start, end: suite.body.start });
    const declarations = new Map<string, Statement[]>();
    for (const { statement, group, code, names } of this.#statements) {
      for (const name of names) getOrCompute(declarations, name, () => []).push(statement);
      const { blocks } = statement;
      const runs = blocks.length ? this.#holdsTest(blocks) : mayRun(this.#skipOf(group));
      if (runs && !names.length && !IMPORT.test(code)) spansAround(statement, blocks).forEach(add);
    }
    // A set's iterator also visits what is added on the way.
    for (const word of words) declarations.get(word)?.forEach(add);
    return words;
  });
}

/** `otherCases` is the code of cases that were cut out of the source. They still use its declarations. */
export const findTestParts = (path: string, source: SourceText, otherCases: string): TestPart[] =>
  new TestFile(path, source, otherCases).parts();
