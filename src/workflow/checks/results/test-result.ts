/** One test, as its runner reported it. */
export interface TestResult {
  /** The file that holds it, from the project root. Absent where the runner does not say. */
  file?: string;
  /** With its suites. The same in every run and in every copy of the project. */
  name: string;
  outcome: 'passed' | 'failed' | 'skipped';
  /** Why it failed: the start of the runner's message, with secrets masked and paths from the project root. */
  message?: string;
  /**
   * Set where this stands for a whole file or package that failed to load or compile. The cause is `missing-code`
   * if the tests ask for a module, export or symbol of the project that does not exist yet.
   */
  loadError?: 'missing-code' | 'other';
}

/** What a test command's runners reported. */
export interface TestReport {
  /** Absent where no known runner reported. Empty if one ran no test, or something in front of it failed. */
  tests?: TestResult[];
  /** A runner gave up before it had tried every test (bail, a crash), so a test without a result may just not have run. */
  stoppedEarly?: true;
  /** Beside those in `tests`, the command has a runner that strut cannot read, as in `vitest && playwright test`. */
  hasUnknownRunner?: true;
}
