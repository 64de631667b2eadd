import { posix } from 'node:path';
import type { CommandRun } from '../checks/check-run-store.ts';
import { testLabel } from '../checks/preexisting-failures.ts';
import type { TestResult } from '../checks/results/test-result.ts';

export interface Test extends TestResult {
  /** Its file and name, numbered where two tests share both. */
  label: string;
  /** It stands for a whole command, whose tests strut cannot tell apart. */
  isCommand?: boolean;
}

/** How one test did in a run. `not-loaded` means that its file, or the code under it, did not load or compile. */
export interface TestStatus {
  outcome: TestResult['outcome'] | 'not-loaded' | 'absent';
  message?: string;
}

export const didNotPass = ({ outcome }: TestStatus): boolean => outcome === 'failed' || outcome === 'not-loaded';

/** The files to run for these tests. Undefined, which runs them all, if a test's file is not known. */
export function filesOf(tests: readonly Test[]): string[] | undefined {
  const files = new Set(tests.map(({ file }) => file));
  return files.has(undefined) ? undefined : ([...files] as string[]);
}

/** The results of running a project's test commands once. */
export class TestRun {
  readonly #byLabel = new Map<string, Test>();
  readonly #failures: Test[];

  constructor(readonly runs: readonly CommandRun[]) {
    const counts = new Map<string, number>();
    for (const test of runs.flatMap(resultsOf)) {
      const label = testLabel(test);
      const count = (counts.get(label) ?? 0) + 1;
      counts.set(label, count);
      const numbered = count > 1 ? `${label} (${count})` : label;
      this.#byLabel.set(numbered, { ...test, label: numbered });
    }
    this.#failures = this.all.filter(({ outcome }) => outcome === 'failed');
  }

  get all(): Test[] {
    return [...this.#byLabel.values()];
  }

  get passed(): Test[] {
    return this.all.filter(({ outcome }) => outcome === 'passed');
  }

  get milliseconds(): number {
    return this.runs.reduce((sum, run) => sum + run.milliseconds, 0);
  }

  /** A command that timed out, was interrupted or could not start. */
  get unfinished(): CommandRun | undefined {
    return this.runs.find(({ outcome }) => outcome === 'cannot-run');
  }

  /** Whether anything failed, be it a test, a file that did not load, or a step before the tests. */
  get hasFailure(): boolean {
    return this.#failures.length > 0 || this.runs.some(({ outcome }) => outcome !== 'passed');
  }

  get(label: string): Test | undefined {
    return this.#byLabel.get(label);
  }

  /** How a test that is known from another run did in this one. */
  statusOf({ label, file, name, isCommand }: Test): TestStatus {
    const own = this.get(label);
    if (own?.loadError) return { outcome: 'not-loaded', message: own.message };
    if (own && own.outcome !== 'skipped') return own;
    if (isCommand) return { outcome: this.hasFailure ? 'failed' : 'passed' };
    // When a suite's set-up fails, or a file crashes, runners skip the tests in it or leave them out.
    const around = this.#failures.find(
      (it) => it.file === file && (it.name === file || [' > ', '/'].some((joint) => name.startsWith(it.name + joint))),
    );
    if (around) return { outcome: around.loadError ? 'not-loaded' : 'failed', message: around.message };
    if (own) return own;
    if (file && this.all.some((it) => it.file === file && it.outcome === 'passed') && !this.#stoppedEarly)
      return { outcome: 'absent' };
    // A compiler names only the file with the error, although a whole package then does not run.
    const loadErrors = this.#failures.filter(({ loadError }) => loadError);
    const nearby = loadErrors.find((it) => posix.dirname(it.file ?? '') === posix.dirname(file ?? ''));
    const isBroken = this.#stoppedEarly || this.runs.some(({ exitCode }) => exitCode !== 0);
    return nearby || isBroken
      ? { outcome: 'not-loaded', message: (nearby ?? loadErrors[0])?.message }
      : { outcome: 'absent' };
  }

  get #stoppedEarly(): boolean {
    return this.runs.some(({ stoppedEarly }) => stoppedEarly);
  }
}

/** Where strut cannot read a runner, the command counts as one test, which its exit code decides. */
function resultsOf({ tests, hasUnknownRunner, folder, exitCode }: CommandRun): Omit<Test, 'label'>[] {
  if (tests && !hasUnknownRunner) return tests;
  const name = folder === '.' ? 'the test command' : `the test command in ${folder}`;
  return [...(tests ?? []), { name, outcome: exitCode === 0 ? 'passed' : 'failed', isCommand: true }];
}
