import type { RawTestResult } from '../report-format.ts';

/** A line of `go test -json`. */
export interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
}

export type GoResult = Pick<RawTestResult, 'outcome' | 'message'> & { package: string; test?: string };

/** A package's binary that ended before its tests did. */
interface Crash {
  /** The tests or subtests that it is blamed on. */
  culprits: string[];
  /** The other top-level tests that had ended. */
  finished: string[];
}

interface RunningTest {
  output: string;
  /** It is waiting for its turn to run in parallel. */
  isPaused?: boolean;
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
  /** By package. */
  readonly crashes = new Map<string, Crash>();
  /** By package, then by test. The package's own output is under the empty name. */
  readonly #running = new Map<string, Map<string, RunningTest>>();
  readonly #finished: { package: string; test: string; hasPanicked: boolean }[] = [];

  /** With `sparesBystanders`, a test that another one's crash cut short gets no result, instead of failing. */
  constructor(private readonly sparesBystanders = false) {}

  /** Records an event, and returns what `go test` without -v would print for it. */
  handleEvent({ Action, Package: name = '', Test: test = '', Output = '' }: GoEvent): string {
    const tests = this.#running.get(name) ?? new Map<string, RunningTest>();
    const running = tests.get(test) ?? { output: '' };
    const outcome = OUTCOMES[Action];
    if (Action === 'run' || !test) this.#running.set(name, tests.set(test, running));
    const text = ONLY_IF_VERBOSE.test(Output) ? '' : Output;
    running.output += text;
    if (Action === 'pause' || Action === 'cont') running.isPaused = Action === 'pause';
    if (!outcome) return test && tests.has(test) ? '' : text;
    const hasPanicked = outcome === 'failed' && /^panic: /m.test(running.output);
    if (test) {
      this.#finished.push({ package: name, test, hasPanicked });
      return this.#endTest(name, test, outcome);
    }

    const printed = outcome === 'failed' ? this.#recordCrash(name, tests, hasPanicked) : '';
    this.#running.delete(name);
    if (/\[(build|setup) failed\]/.test(running.output)) this.unbuiltPackages.push(name);
    else if (outcome === 'failed' && !this.all.some((it) => it.package === name && it.outcome === 'failed'))
      this.all.push({ package: name, outcome, message: messageIn(running.output) });
    return printed;
  }

  /** After a crash or a timeout, some tests get no final event. This fails them, subtests first. */
  #recordCrash(name: string, tests: Map<string, RunningTest>, hasPanickedOutsideTests: boolean): string {
    const ended = this.#finished.filter((it) => it.package === name);
    const panicked = ended.filter((it) => it.hasPanicked).pop()?.test;
    const unfinished = [...tests.keys()].filter(Boolean).reverse();
    if (!panicked && !unfinished.length && !hasPanickedOutsideTests) return '';
    const suspects = panicked ? [] : unfinished.filter((it) => !tests.get(it)?.isPaused);
    const printed = (this.sparesBystanders ? suspects : unfinished).map((it) => this.#endTest(name, it, 'failed'));
    const failed = this.all.flatMap((it) => (it.package === name && it.outcome === 'failed' && it.test) || []);
    // A subtest's panic is printed under its top-level test.
    const culprits = panicked
      ? failed.filter((it) => `${it}/`.startsWith(`${panicked}/`)).slice(-1)
      : failed.filter((it) => suspects.includes(it));
    const isUntouched = (test: string) => !test.includes('/') && !culprits.some((it) => it.split('/')[0] === test);
    this.crashes.set(name, { culprits, finished: ended.map(({ test }) => test).filter(isUntouched) });
    return printed.join('');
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
