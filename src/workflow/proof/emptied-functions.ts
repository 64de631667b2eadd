// The third run of a proof: a test holds a function only if it fails when that function does nothing.
import { basename } from 'node:path';
import { run } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import { type ChangedTests, isChangedTest } from './changed-tests.ts';
import { mentions } from './mentions.ts';
import { BRANCH } from './mixed-copy.ts';
import type { FunctionResult, ProofRow } from './proof.ts';
import type { ProofContext } from './proof-context.ts';
import type { ChangedFunction } from './source-changes.ts';
import { didNotPass, filesOf, type Test, type TestRun } from './test-run.ts';

/** While no function has made a test fail, the search goes on for this much longer than the time budget. */
const EXTRA_SEARCH_MS = 120_000;

const ASSERTION =
  /assert|expect|should|check|verif|must|requir|equal|match|snapshot|raises|throw|reject|warns|fail|panic|test|run|\bt\.\w|\/\/ *(unordered )?output/i;
const CRASH = /\b(TypeError|AttributeError|NoMethodError|NullPointerException|NullReferenceException)\b|\bpanic: /;
const COMPILED_LANGUAGE = /\.(go|rs|java|cs|cc|cpp|cxx|hpp|h)$/;

const WRONG_CALL =
  /unexpected keyword argument|positional argument|wrong number of arguments|is not a (function|constructor)/;
const READS_SOURCE = /getsource|__code__|__file__|\.toString\(\)/;

/** The tests whose failure shows that a function is held. Old tests beside them would hide a new one that asserts nothing. */
async function witnessesFor(context: ProofContext, { failing, run: onBase }: ChangedTests): Promise<Test[]> {
  const witnesses: Test[] = [];
  for (const test of failing)
    if (onBase?.statusOf(test).outcome === 'failed' || (await isChangedTest(context, test))) witnesses.push(test);
  return witnesses.length ? witnesses : failing;
}

/** Whether the base's code fails one of the tests by what it does, and not by what it lacks or by how its text reads. */
async function hasRegressionTest(context: ProofContext, tests: Test[], onBase?: TestRun): Promise<boolean> {
  const { diff } = context;
  for (const test of tests) {
    const { outcome, message = '' } = onBase?.statusOf(test) ?? {};
    const { code = '' } = (await context.caseOf('branch', test)) ?? {};
    const readsSource = READS_SOURCE.test(code) || diff.sourcePaths.some((path) => code.includes(basename(path)));
    const lacksCode = mentions(diff.namesOnlyOn('branch'), code, message) || WRONG_CALL.test(message);
    if ((outcome === 'failed' || onBase?.unfinished) && !readsSource && !lacksCode) return true;
  }
  return false;
}

/** A test that only calls a function crashes when a helper of that function returns nothing, which proves nothing. */
async function findFailure(context: ProofContext, tests: Test[], result: TestRun): Promise<Test | undefined> {
  for (const test of tests) {
    const status = result.statusOf(test);
    if (!didNotPass(status)) continue;
    if (status.outcome === 'failed' && !CRASH.test(status.message ?? '')) return test;
    const found = await context.caseOf('branch', test);
    const file = test.name === test.file ? context.changedFileOf(test)?.branch : undefined;
    const body = found ? bodyOf(found.code, found.title) : file?.replace(/^.*\b(import|require)\b.*/gm, '');
    if (body === undefined || ASSERTION.test(body)) return test;
  }
  return undefined;
}

/** A test's code without its opening, which names the test and so would always look like an assertion. */
const bodyOf = (code: string, title: string): string =>
  code.slice(code.indexOf(title) + title.length).replace(/^\([^)]*\)/, '');

async function tryFunction(context: ProofContext, target: ChangedFunction, tests: Test[]) {
  const replaced = new Map([[target.file, target.emptied()]]);
  const result = await context.run({ ...BRANCH, replaced }, filesOf(tests));
  const isUnbuilt = tests.every((test) => result.statusOf(test).outcome === 'not-loaded') && !result.unfinished;
  // In a script, by contrast, a file fails to load when it uses the function's result as it loads.
  if (isUnbuilt && (COMPILED_LANGUAGE.test(target.file) || !result.all.length))
    return { outcome: 'not-tried', detail: 'the code does not build with it emptied' } as const;
  const failure = await findFailure(context, tests, result);
  return failure ? ({ outcome: 'tested', detail: failure.label } as const) : ({ outcome: 'untested' } as const);
}

/** Functions that the tests name come first, and new ones before changed ones. */
async function likeliestFirst(context: ProofContext, tests: Test[]): Promise<ChangedFunction[]> {
  const cases = await Promise.all(tests.map((test) => context.caseOf('branch', test)));
  const text = [...new Set(cases)].map((it) => it?.code).join('\n');
  const rank = ({ name, isNew }: ChangedFunction) =>
    2 * Number(mentions(new Set(name.split('.').slice(-1)), text)) + Number(isNew);
  return context.diff.source.functions.toSorted((a, b) => rank(b) - rank(a));
}

/** Empties each changed function in turn. Once one has made a test fail, it stops at `deadline`. */
export async function runEmptiedFunctions(
  context: ProofContext,
  changed: ChangedTests,
  deadline: number,
): Promise<{ row: ProofRow; functions: FunctionResult[] }> {
  const tests = await witnessesFor(context, changed);
  const targets = await likeliestFirst(context, tests);
  const functions: FunctionResult[] = [];
  const those = (outcome: FunctionResult['outcome']) => functions.filter((it) => it.outcome === outcome);
  let lastMs = 0;
  for (const target of targets) {
    const { file, name, line } = target;
    const started = Date.now();
    if (functions.length && started + lastMs > deadline + (those('tested').length ? 0 : EXTRA_SEARCH_MS)) {
      functions.push({ file, name, line, outcome: 'not-tried', detail: 'out of time; `strut prove --all` tries it' });
      continue;
    }
    context.onProgress(`emptying ${name} (${functions.length + 1} of ${targets.length})`);
    functions.push({ file, name, line, ...(await tryFunction(context, target, tests)) });
    lastMs = Date.now() - started;
  }

  // A fix may make a function do less, so that its test, "returns nothing" or "does not throw", passes when it is empty.
  // That test holds the change, and any other test may show that the function has to do something.
  if (!those('tested').length && (await hasRegressionTest(context, tests, changed.run))) {
    const others = context.branchRun.passed.filter(({ label }) => !context.flaky.has(label));
    for (const [at, target] of targets.entries()) {
      const result = functions[at] as FunctionResult;
      if (target.isNew || result.outcome !== 'untested' || those('tested').length) continue;
      context.onProgress(`emptying ${target.name}, with all tests`);
      Object.assign(result, await tryFunction(context, target, others));
    }
  }

  const [tested, untested, notTried] = [those('tested'), those('untested'), those('not-tried')];
  const counts = { tested, untested, 'not tried': notTried };
  const summary = Object.entries(counts)
    .flatMap(([word, { length }]) => (length ? `${length} ${word}` : []))
    .join(', ');
  const row = { run: 'emptied', summary } as const;
  if (tested.length || !untested.length)
    return { row: { ...row, outcome: tested.length ? 'passed' : 'skipped' }, functions };
  const names = sample(untested.map(({ name, file, line }) => `${name} (${file}:${line})`));
  const problem = `The changed tests still pass when ${names} ${untested.length > 1 ? 'are each' : 'is'} made to do nothing: ${sample(tests.map(({ label }) => `"${label}"`))}.`;
  const next = `assert on what it returns or changes, with no mock or copy in its place, then ${run('strut', 'prove')}`;
  return { row: { ...row, outcome: 'failed', problem: { problem, next } }, functions };
}
