// The tests that name a criterion or a MUST NEVER.
import { changedFiles, loadFileVersions } from '../../project/repo/changed-files.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { splitInlineTests, supportsInlineTests } from '../../project/repo/inline-tests.ts';
import { specIdsIn } from './ids.ts';
import { skipDetector } from './skipped-tests.ts';
import { allLines, parseTestOutline, selfAndDescendants } from './test-outline.ts';

export interface LinkedTest {
  id: string;
  file: string;
  line: number;
  /** By its text. What the runner reports counts for more. */
  skipped: boolean;
  /** The fixed words of the string or identifier that holds the id. */
  words: string[];
  /** The function that it declares, for an id that stands in a decorator or an annotation. */
  declares?: string;
}

/** `AC-001`, `test_ac_001_sums`, `TestAC001Sums` and `testAc001`, but not `hmac_256`. */
const CRITERION = /(?:(?<![A-Za-z\d])ac|(?<![A-Z])A[Cc])(?:[-_]\d+|\d{3,})(?![\da-f]*\d|\.\d)/g;
const RULE = /(?:(?<![A-Za-z\d])mn|(?<![A-Z])M[Nn])[-_]?([\da-fA-F]{4,8})/g;

/** A name may run on from a rule's id, as in `TestMN3fa2Denies`, so its end cannot be told by itself. */
const idsNamedBy = (code: string, wanted: string[]): string[] => {
  const criteria = specIdsIn((code.match(CRITERION) ?? []).join(' '));
  const rules = [...code.matchAll(RULE)].map(([, digits = '']) => `MN-${digits.toLowerCase()}`);
  if (!criteria.length && !rules.length) return [];
  return wanted.filter((id) => criteria.includes(id) || rules.some((rule) => rule.startsWith(id)));
};

const STRING_OR_IDENTIFIER = /(["'`])(?:\\.|(?!\1).)*\1|[\w-]+/g;
/** What a table of cases fills in, and escapes. */
const VARIABLE = /[$#]?\{[^}]*\}|\$[\w.]+|%\w|\\\w+/g;
const DECLARATION = /\b(?:def|fn|func|fun|void|class) (\w+)/;

function wordsAround(id: string, code: string): string[] {
  const title = code.match(STRING_OR_IDENTIFIER)?.find((text) => idsNamedBy(text, [id]).length) ?? '';
  return title.replace(VARIABLE, ' ').match(/[A-Za-z\d]+/g) ?? [];
}

/** Whether a runner means this test by `name`. The id alone could be that of an earlier spec's test in the same file. */
export const isReportedAs = ({ id, words, declares }: LinkedTest, name: string): boolean =>
  (idsNamedBy(name, [id]).length > 0 && words.every((word) => name.includes(word))) ||
  (declares !== undefined && name.split(/\W+/).includes(declares));

/** Each comes with its code in a form that a formatter does not change. */
function testsIn({ classOf }: Checkout, file: string, text: string, wanted: string[]) {
  if (!idsNamedBy(text, wanted).length) return [];
  const inline = classOf(file) === 'test' ? undefined : splitInlineTests(file, text).tests;
  const root = parseTestOutline(file, text);
  const isSkipped = skipDetector(root);
  return selfAndDescendants(root).flatMap((statement) =>
    statement.lines.flatMap(({ number: line, code }) =>
      (inline?.includes(code.trim()) === false ? [] : idsNamedBy(code, wanted)).map((id) => ({
        test: {
          id,
          file,
          line,
          skipped: isSkipped(statement),
          words: wordsAround(id, code),
          declares: DECLARATION.exec(statement.lines.map(({ codeWithoutStrings: bare }) => bare).join('\n'))?.[1],
        },
        form: allLines(statement)
          .map((it) => it.code.replace(/[\s'"`,;()]/g, ''))
          .join(''),
      })),
    ),
  );
}

const holdsTests = ({ classOf }: Checkout, path: string) => classOf(path) === 'test' || supportsInlineTests(path);

/** Ids repeat from spec to spec, so a test that is as the branch found it belongs to another. */
export async function changedLinkedTests(checkout: Checkout, ids: string[]): Promise<LinkedTest[]> {
  const files = (await changedFiles(checkout)).filter(({ path }) => holdsTests(checkout, path));
  const revisions = await loadFileVersions(files);
  const old = new Set(
    revisions.flatMap(({ path, before }) => testsIn(checkout, path, before, ids)).map(({ form }) => form),
  );
  return revisions
    .flatMap(({ path, after }) => testsIn(checkout, path, after, ids))
    .flatMap(({ test, form }) => (old.has(form) ? [] : [test]));
}

export async function allLinkedTests(checkout: Checkout, ids: string[]): Promise<LinkedTest[]> {
  const tests: LinkedTest[] = [];
  for (const path of ids.length ? new Set(await checkout.worktree.filesUnder('')) : []) {
    if (!holdsTests(checkout, path)) continue;
    tests.push(...testsIn(checkout, path, (await checkout.read(path)) ?? '', ids).map(({ test }) => test));
  }
  return tests;
}
