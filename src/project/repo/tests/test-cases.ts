import { getOrCompute } from '../../../shared/lazy.ts';
import { fingerprintOf } from './fingerprint.ts';
import { skipDetector } from './skipped-tests.ts';
import { SourceText } from './source-text.ts';
import { blocksIn, findTestBlocks, selfAndAncestors, spansAround, type TestBlock } from './test-blocks.ts';

/** One test as it is written. A parametrised or table-driven test is one case, however many results it gives. */
export interface TestCase {
  /** Its title, or its function's name. */
  title: string;
  /** The titles of the suites or classes around it, outermost first. */
  suites: string[];
  /** From 1, inclusive, with its decorators. */
  firstLine: number;
  lastLine: number;
  /** Its code, without comments. */
  code: string;
  /** Stays the same when the case is reformatted, moved or given another title. */
  fingerprint: string;
  /** A conditional skip counts, and so does another test's `.only`. */
  skipped: boolean;
  /** How a runner reports it: by its suites and title, by its function's name, or as a Go subtest. */
  naming: 'title' | 'function' | 'subtest';
}

function blockFingerprint(source: SourceText, { inputs, body, children }: TestBlock): string {
  const own = [...inputs, ...spansAround(body, children)].map((span) => fingerprintOf(source, span));
  return [...own, ...children.map((child) => blockFingerprint(source, child))].filter(Boolean).join(' ');
}

/** In file order. A subtest is a case of its own, and also part of the test around it. */
export function findTestCases(path: string, text: string): TestCase[] {
  const source = SourceText.of(path, text);
  if (!source) return [];
  const file = findTestBlocks(source);
  const skipOf = skipDetector(source, file);
  const cases = blocksIn(file).filter(({ kind }) => kind === 'case');
  return cases.map((block) => {
    const around = selfAndAncestors(block.parent).reverse().slice(1);
    return {
      title: block.title,
      suites: [...around.map(({ title }) => title), ...(block.suite ? [block.suite] : [])],
      firstLine: source.lineOf(block.start),
      lastLine: source.lineOf(block.end - 1),
      code: source.code.slice(block.start, block.end).replace(/(?<![ \t])[ \t]+$/gm, ''),
      fingerprint: blockFingerprint(source, block),
      skipped: skipOf(block) !== undefined,
      naming: block.isNamed ? 'function' : source.extension === 'go' ? 'subtest' : 'title',
    };
  });
}

/** What a runner or the language fills in: `${…}`, `#{…}`, `$name`, `%s` and Gherkin's `<name>`. */
const PLACEHOLDER = /[$#]\{[^}]*\}|\$[\w#]+(?:\.\w+)*|%[sdifjoOpc#$]|<\w+>/;

const literalParts = (title: string) => title.trim().replaceAll('%%', '%').split(PLACEHOLDER);

/** Go reports a space as an underscore. A case without a title is named by its runner. */
const titlePattern = (title: string) =>
  literalParts(title)
    .map((part) => part.replace(/[^\w\s]/g, '\\$&').replace(/\s+/g, '[\\s_]+'))
    .join('.*') || '.*';

/** What may follow the title is a parameter, or a subtest that has no case of its own. */
function namePattern({ title, suites, naming }: TestCase): RegExp {
  const parts = [...suites, title].map(titlePattern);
  const patterns = {
    title: `(?:^| > )${parts.join(' > (?:.* > )?')}(?: > .*)?$`,
    subtest: String.raw`(?:^| > |/)${parts.join('/(?:.*/)?')}(?:#\d+)?(?:/.*)?$`,
    function: `^(?:[^[(]*(?: > |[/.:#]))?${parts.at(-1)}(?:(?:[[(/]|::| > | with data set ).*)?$`,
  };
  return new RegExp(patterns[naming], 's');
}

const namePatterns = new WeakMap<TestCase, RegExp>();

/** How much of the name the case spells out. A method may be reported under a subclass, so its class need not match. */
function fit({ title, suites, naming }: TestCase, name: string): number {
  const words = name.split(/\W+/);
  const matched = naming === 'function' ? suites.filter((suite) => words.includes(suite)) : suites;
  const spelled = [...matched, title].reduce((sum, part) => sum + 1 + literalParts(part).join('').length, 0);
  return spelled - (suites.length - matched.length) / 100;
}

/** The case that a runner reported under this name, if one can be told. */
export function caseReportedAs(cases: readonly TestCase[], name: string): TestCase | undefined {
  const names = [name, name.replace(/^\[[^\]]*\] (?:> )?/, '')];
  const fitting = cases.filter((it) => {
    const pattern = getOrCompute(namePatterns, it, () => namePattern(it));
    return names.some((candidate) => pattern.test(candidate));
  });
  return fitting.sort((a, b) => fit(b, name) - fit(a, name))[0];
}
