// Finds the tests that name a criterion or a MUST NEVER rule.
import { changedFiles, loadFileVersions } from '../../project/repo/changed-files.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { splitInlineTests, supportsInlineTests } from '../../project/repo/inline-tests.ts';
import { skipDetector } from '../../project/repo/tests/skipped-tests.ts';
import { SourceText } from '../../project/repo/tests/source-text.ts';
import { blockAt, blocksIn, findTestBlocks } from '../../project/repo/tests/test-blocks.ts';
import { allLines, parseTestOutline, selfAndDescendants } from '../../project/repo/tests/test-outline.ts';
import { specIdsIn } from './ids.ts';

export interface LinkedTest {
  id: string;
  file: string;
  line: number;
  /** According to its source code. The runner's report takes precedence. */
  skipped: boolean;
  /** The words of the title or identifier that holds the id, without any that are filled in at run time. */
  words: string[];
  /** The test function's name, by which the runner reports it if the id is in a decorator or an annotation. */
  functionName?: string;
  /** The id may be in a comment or a suite's title, so `words` are those of the test's own title. */
  isByTitle?: boolean;
}

/** Finds a file's linked tests, each with a `fingerprint` of its code that stays the same when the code is reformatted. */
export type TestFinder = (file: string, text: string) => { test: LinkedTest; fingerprint: string }[];

/** `AC-001`, `test_ac_001_sums`, `TestAC001Sums` and `testAc001`, but not `hmac_256`. */
const CRITERION = /(?:(?<![A-Za-z\d])ac|(?<![A-Z])A[Cc])(?:[-_]\d+|\d{3,})(?![\da-f]*\d|\.\d)/g;
const RULE = /(?:(?<![A-Za-z\d])mn|(?<![A-Z])M[Nn])[-_]?([\da-fA-F]{4,8})/g;

/** Which of the `wanted` ids the code names. Rules match by prefix, as `TestMN3fa2Denies` has no end to its hex id. */
const idsNamedBy = (code: string, wanted: string[]): string[] => {
  const criteria = specIdsIn((code.match(CRITERION) ?? []).join(' '));
  const rules = [...code.matchAll(RULE)].map(([, digits = '']) => `MN-${digits.toLowerCase()}`);
  if (!criteria.length && !rules.length) return [];
  return wanted.filter((id) => criteria.includes(id) || rules.some((rule) => rule.startsWith(id)));
};

const STRING_OR_IDENTIFIER = /(["'`])(?:\\.|(?!\1).)*\1|[\w-]+/g;
/** Placeholders in the title of a parameterised test, and escape sequences. */
const VARIABLE = /[$#]?\{[^}]*\}|\$[\w.]+|%\w|\\\w+/g;
const DECLARATION = /\b(?:def|fn|func|fun|void|class) (\w+)/;

export const titleWords = (title: string): string[] => title.replace(VARIABLE, ' ').match(/[\p{L}\p{N}]+/gu) ?? [];

function wordsAround(id: string, code: string): string[] {
  const title = code.match(STRING_OR_IDENTIFIER)?.find((text) => idsNamedBy(text, [id]).length) ?? '';
  return titleWords(title);
}

/** Whether a name in the runner's report is this test. The id alone could match an earlier spec's test. */
const isReportedAs = ({ id, words, functionName, isByTitle }: LinkedTest, name: string): boolean =>
  ((isByTitle || idsNamedBy(name, [id]).length > 0) && words.every((word) => name.includes(word))) ||
  (functionName !== undefined && name.split(/\W+/).includes(functionName));

/** The entries of the runner's report that are this test. A title such as "adds" is also part of "adds tax". */
export function reportsOf<T extends { name: string }>(test: LinkedTest, all: T[]): T[] {
  const likely = all.filter(({ name }) => isReportedAs(test, name));
  const exact = likely.filter(({ name }) => ` ${titleWords(name).join(' ')}`.endsWith(` ${test.words.join(' ')}`));
  return test.isByTitle && exact.length ? exact : likely;
}

function testsIn({ classOf }: Checkout, file: string, text: string, wanted: string[]) {
  if (!idsNamedBy(text, wanted).length) return [];
  const inline = classOf(file) === 'test' ? undefined : splitInlineTests(file, text).tests;
  const source = SourceText.of(file, text);
  if (!source) return [];
  const blocks = findTestBlocks(source);
  const skipOf = skipDetector(source, blocks);
  const isSkipped = (at: number) => {
    const block = blockAt(blocks, at);
    const cases = block.kind === 'suite' ? blocksIn(block).filter(({ kind }) => kind === 'case') : [];
    return (cases.length ? cases : [block]).every(skipOf);
  };
  return selfAndDescendants(parseTestOutline(source)).flatMap((node) =>
    node.lines.flatMap(({ number: line, start, code }) => {
      const ids = inline?.includes(code.trim()) === false ? [] : idsNamedBy(code, wanted);
      return ids.map((id) => {
        const functionName = DECLARATION.exec(node.lines.map((it) => it.codeWithoutStrings).join('\n'))?.[1];
        const skipped = isSkipped(start + code.search(/ac[-_]?\d|mn[-_]?[\da-f]{4}/i));
        const test = { id, file, line, skipped, words: wordsAround(id, code), functionName };
        const stripped = allLines(node).map((it) => it.code.replace(/[\s'"`,;()]/g, ''));
        return { test, fingerprint: stripped.join('') };
      });
    }),
  );
}

const holdsTests = ({ classOf }: Checkout, path: string) => classOf(path) === 'test' || supportsInlineTests(path);

/** Tests that are new or changed on this branch. Ids repeat across specs, so an unchanged test is another spec's. */
export async function changedTests(checkout: Checkout, find: TestFinder): Promise<LinkedTest[]> {
  const files = (await changedFiles(checkout)).filter(({ path }) => holdsTests(checkout, path));
  const revisions = await loadFileVersions(files);
  const oldTests = revisions.flatMap(({ path, before }) => find(path, before));
  const newTests = revisions.flatMap(({ path, after }) => find(path, after));
  const unchanged = new Set(oldTests.map(({ fingerprint }) => fingerprint));
  return newTests.flatMap(({ test, fingerprint }) => (unchanged.has(fingerprint) ? [] : [test]));
}

export async function allTests(checkout: Checkout, find: TestFinder): Promise<LinkedTest[]> {
  const tests: LinkedTest[] = [];
  for (const path of new Set(await checkout.worktree.filesUnder(''))) {
    if (!holdsTests(checkout, path)) continue;
    tests.push(...find(path, (await checkout.read(path)) ?? '').map(({ test }) => test));
  }
  return tests;
}

export const changedLinkedTests = (checkout: Checkout, ids: string[]): Promise<LinkedTest[]> =>
  changedTests(checkout, (file, text) => testsIn(checkout, file, text, ids));

export const allLinkedTests = async (checkout: Checkout, ids: string[]): Promise<LinkedTest[]> =>
  ids.length ? allTests(checkout, (file, text) => testsIn(checkout, file, text, ids)) : [];
