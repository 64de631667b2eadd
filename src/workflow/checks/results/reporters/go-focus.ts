// A focused `go test`. Tests are left out only by adding to -skip, so the project's own -run and -skip still apply.
import { dirname } from 'node:path';
import { resolveRealPath } from '../../../../shared/files.ts';
import { focus, isSelected } from './focus.ts';
import { type GoCommand, testFunctionsIn } from './go-command.ts';
import type { GoResult, GoResults } from './go-events.ts';
import { captureStdout } from './wrapper.ts';

/** Runs `go test` with these arguments, and reports the results that `isNew` accepts. */
type RunGoTest = (args: string[], isNew: (result: GoResult) => boolean) => Promise<GoResults>;

interface Batch {
  packages: string[];
  skipped: string[];
}

/** For each package. */
const MAX_RERUNS = 8;
/** Linux takes no argument above 128 KB. */
const MAX_PATTERN_BYTES = 120_000;
const REPLACED_FLAGS = /^(failfast|vet|skip|cover(mode|pkg|profile)?)$/;

const topLevel = (test: string) => test.split('/')[0] ?? '';

/** One batch, unless a name is selected in one package and not in another, as -skip applies to them all. */
function selectedBatches(command: GoCommand): Batch[] {
  const { patterns } = command.parsed;
  const listed = focus?.files ? [...command.listPackages(patterns)] : [];
  if (!listed.length) return [{ packages: patterns, skipped: [] }];
  const batches = listed.flatMap(([name, listedDir]) => {
    const dir = resolveRealPath(listedDir);
    if (!focus?.files?.some((file) => dirname(file) === dir)) return [];
    const tests = testFunctionsIn(dir).filter((it) => /^(Test|Example|Fuzz|Benchmark)/.test(it.name));
    const selected = new Set(tests.flatMap((it) => (isSelected(it.file) ? it.name : [])));
    const skipped = tests.flatMap((it) => (selected.has(it.name) ? [] : it.name));
    return { packages: patternsFor(command, name), skipped, selected };
  });
  const skipped = batches.flatMap((it) => it.skipped);
  if (!batches.length || batches.some(({ selected }) => skipped.some((name) => selected.has(name)))) return batches;
  return [{ packages: batches.flatMap((it) => it.packages), skipped }];
}

/** A package that was given as a list of files has no import path. */
const patternsFor = ({ parsed }: GoCommand, name: string) =>
  name === 'command-line-arguments' ? parsed.patterns : [name];

/** Go splits a pattern at each `|` and `/` outside brackets, so patterns can be joined. */
function skipPattern(tests: string[]): string {
  const exactly = (names: string[]) =>
    `^(${names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})$`;
  const whole = tests.filter((test) => !test.includes('/'));
  const subtests = tests.filter((test) => test.includes('/')).map((test) => test.split('/'));
  const paths = subtests.map((parts) => parts.map((part) => exactly([part])).join('/'));
  const pattern = [...(whole.length ? [exactly(whole)] : []), ...paths].join('|');
  return Buffer.byteLength(pattern) < MAX_PATTERN_BYTES ? pattern : '';
}

/** Returns whether some test was left without a result. */
export async function runFocused(command: GoCommand, run: RunGoTest): Promise<boolean> {
  const { flags, binaryArgs } = command.parsed;
  const canSkip = !/^go1\.1?\d\b/.test(captureStdout('go', [...command.chdirArgs, 'env', 'GOVERSION']));
  const known = new Set<string>();
  let isIncomplete = false;

  async function runBatch({ packages, skipped }: Batch): Promise<GoResults> {
    const skip = [canSkip && skipPattern(skipped), command.valueOfFlag('skip')].filter(Boolean).join('|');
    // -count turns off Go's cache of results, which does not see the code that a test builds or runs in a child process.
    const added = ['-vet=off', '-failfast=false', `-count=${command.valueOfFlag('count') ?? 1}`];
    const kept = flags.flatMap(({ name, words }) => (REPLACED_FLAGS.test(name) ? [] : words));
    const args = [...added, ...(skip ? [`-skip=${skip}`] : []), ...packages, ...kept, ...binaryArgs];
    const results = await run(args, (result) => !known.has(`${result.package} ${result.test}`));
    // A parent counts as known too: with its crashed subtest skipped, it would look like a test that passes.
    for (const { package: name, test = '' } of results.all) {
      const parts = test.split('/');
      for (; parts.length; parts.pop()) known.add(`${name} ${parts.join('/')}`);
    }
    isIncomplete ||= results.unbuiltPackages.length > 0;
    return results;
  }

  /** A crash ends the package's binary, so this runs the rest of its tests again. */
  async function finishPackage(name: string, first: GoResults, alreadySkipped: string[]): Promise<void> {
    const skipped = [...alreadySkipped];
    const crashedBefore = new Set<string>();
    let crash = first.crashes.get(name);
    for (let reruns = 0; crash?.culprits.length && canSkip && reruns < MAX_RERUNS; reruns++) {
      // A table whose every row crashes must not use up the reruns, so its second crash skips all of it.
      const culprits = crash.culprits.map((test) => (crashedBefore.has(topLevel(test)) ? topLevel(test) : test));
      isIncomplete ||= culprits.some((test) => crashedBefore.has(test));
      for (const test of culprits) crashedBefore.add(topLevel(test));
      skipped.push(...crash.finished, ...culprits);
      crash = (await runBatch({ packages: patternsFor(command, name), skipped })).crashes.get(name);
    }
    isIncomplete ||= crash !== undefined;
  }

  for (const batch of selectedBatches(command)) {
    const results = await runBatch(batch);
    for (const name of results.crashes.keys()) await finishPackage(name, results, batch.skipped);
  }
  return isIncomplete;
}
