/** One test, as its runner reported it. */
export interface TestResult {
  /** The file that holds it, from the project root. Absent where the runner does not say. */
  file?: string;
  /** Includes the names of its suites. It is the same in every run and in every copy of the project. */
  name: string;
  outcome: 'passed' | 'failed' | 'skipped';
  /** Why it failed: the start of the runner's message, with secrets masked and paths from the project root. */
  message?: string;
  /**
   * Set if the result is for a whole file or package that failed to load or compile. The cause is `missing-code`
   * if the tests use a module, export or symbol of the project that does not exist yet.
   */
  loadError?: 'missing-code' | 'other';
}

/** What a test command's runners reported. */
export interface TestReport {
  /** Absent where no known runner reported. Empty if one ran no test, or an earlier step of the command failed. */
  tests?: TestResult[];
  /** A runner stopped before it had run every test (bail, a crash), so a test without a result may not have run. */
  stoppedEarly?: true;
  /** The command also has a runner that strut cannot read, as in `vitest && playwright test`. */
  hasUnknownRunner?: true;
}
