import type { RawTestResult } from '../report-format.ts';

/** A line of `go test -json`. */
export interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

type GoResult = Pick<RawTestResult, 'outcome' | 'message'> & { package: string; test?: string };

interface RunningTest {
  output: string;
  hasChildren?: boolean;
  hasFailedChild?: boolean;
}

const OUTCOMES: Record<string, RawTestResult['outcome']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const ONLY_IF_VERBOSE = /^(=== [A-Z]+ |PASS\n|coverage: |testing: warning: no tests)/;

/** Drops timings, stack traces and line numbers, which can change while the failure stays the same. */
const messageIn = (output: string): string =>
  output
    .replace(/^\s*--- FAIL.*|^FAIL\b.*|^\s*running tests:[\s\S]*|^goroutine \d+[\s\S]*/gm, '')
    .replace(/^(\s*\S+\.go):\d+:/gm, '$1:');

/** Builds test results from the events of `go test -json`. */
export class GoResults {
  readonly all: GoResult[] = [];
  readonly unbuiltPackages: string[] = [];
  hasCrashed = false;
  /** By package, then by test. The package's own output is under the empty name. */
  readonly #running = new Map<string, Map<string, RunningTest>>();

  /** Records an event, and returns what `go test` without -v would print for it. */
  handleEvent({ Action, Package: name = '', Test: test = '', Output = '' }: GoEvent): string {
    const tests = this.#running.get(name) ?? new Map<string, RunningTest>();
    const running = tests.get(test) ?? { output: '' };
    const outcome = OUTCOMES[Action];
    if (Action === 'run' || !test) this.#running.set(name, tests.set(test, running));
    const text = ONLY_IF_VERBOSE.test(Output) ? '' : Output;
    running.output += text;
    this.hasCrashed ||= text.startsWith('panic: ');
    if (!outcome) return test && tests.has(test) ? '' : text;
    if (test) return this.#endTest(name, test, outcome);

    // After a crash or a timeout, some tests get no final event. Fail them now, subtests first.
    const unfinished = [...tests.keys()].filter((it) => it && outcome === 'failed').reverse();
    this.hasCrashed ||= unfinished.length > 0;
    const printed = unfinished.map((it) => this.#endTest(name, it, 'failed')).join('');
    this.#running.delete(name);
    if (/\[(build|setup) failed\]/.test(running.output)) this.unbuiltPackages.push(name);
    else if (outcome === 'failed' && !this.all.some((it) => it.package === name && it.outcome === 'failed'))
      this.all.push({ package: name, outcome, message: messageIn(running.output) });
    return printed;
  }

  #endTest(name: string, test: string, outcome: RawTestResult['outcome']): string {
    const tests = this.#running.get(name);
    const { output = '', hasChildren, hasFailedChild } = tests?.get(test) ?? {};
    const hasFailed = outcome === 'failed';
    tests?.delete(test);
    for (const [other, parent] of tests ?? []) {
      if (!other || !test.startsWith(`${other}/`)) continue;
      parent.hasChildren = true;
      parent.hasFailedChild ||= hasFailed;
    }
    if (hasFailed ? !hasFailedChild : !hasChildren)
      this.all.push({ package: name, test, outcome, message: hasFailed ? messageIn(output) : undefined });
    // Without -v, the verdict comes before the test's log.
    return hasFailed ? output.replace(/^([\s\S]*?)(^\s*--- FAIL.*\n)/m, '$2$1') : '';
  }
}
