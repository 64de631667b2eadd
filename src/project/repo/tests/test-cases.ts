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
  skipped: boolean;
}

export function findTestCases(_path: string, _text: string): TestCase[] {
  return [];
}

/** The case that a runner reported under this name, if one can be told. */
export function caseReportedAs(_cases: readonly TestCase[], _name: string): TestCase | undefined {
  return undefined;
}
