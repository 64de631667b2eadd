import { BadInput } from '../base/errors.ts';
import type { Problem } from '../base/problem.ts';
import { sample } from '../base/text.ts';
import type { Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
import { type BaselineOptions, runsTests } from './baseline.ts';
import { type Code, readCode } from './code.ts';
import { compareWithBase } from './compare.ts';
import { commandsHashOf, type Evidence, isGreen, Ledger, outcomeOf } from './evidence.ts';
import { noTestCommand, problemOf, type Standing } from './problems.ts';
import { record } from './record.ts';
import { type Runner, withRunner } from './without-excluded.ts';

export interface VerifyOptions extends BaselineOptions {
  /** Let a recorded pass on the same code stand in for a run. Only the engine does, on its way through a workflow. */
  reuse?: boolean;
}

export interface VerifyResult extends Standing {
  verb: Verb;
  /** Absent if nothing stands in the way. */
  problem?: Problem;
}

const MAX_CHANGED = 100;

const resultOf = (verb: Verb, standing: Standing): VerifyResult => ({
  verb,
  ...standing,
  problem: problemOf(verb, standing),
});

const changesSince = (before: Code, after: Code) => after.version.differingFrom(before.version).slice(0, MAX_CHANGED);

async function keyOf(project: Project, code: Code, verb: Verb) {
  const name = verb === 'test' ? (await project.checkout?.head())?.branch : undefined;
  const branch = await new Ledger(project).branchKey(name);
  return { verb, codeHash: code.version.hash(), commandsHash: commandsHashOf(await code.commands(verb)), branch };
}

/** The result of a verb that needs no run. */
async function withoutRunning(project: Project, code: Code, verb: Verb, { reuse, signal }: VerifyOptions) {
  if (signal?.aborted) return resultOf(verb, { state: 'never-run' });
  if (!(await code.commands(verb)).length) {
    if (verb !== 'test') return resultOf(verb, { state: 'not-applicable' });
    return { verb, state: 'cannot-run', problem: noTestCommand(code.version.files.has('package.json')) } as const;
  }
  if (!reuse) return undefined;
  const ledger = new Ledger(project);
  const { branch, ...key } = await keyOf(project, code, verb);
  const earlier = await ledger.latest(key);
  if (!earlier || !isGreen(earlier.outcome)) return undefined;
  if (earlier.branch !== branch) await ledger.add({ ...earlier, branch });
  return resultOf(verb, { state: earlier.outcome, evidence: earlier });
}

/** Runs one verb, and gives the code as it is afterwards. */
async function check(
  project: Project,
  code: Code,
  verb: Verb,
  runner: Runner,
  options: VerifyOptions,
): Promise<[VerifyResult, Code]> {
  const { version } = code;
  const key = await keyOf(project, code, verb);
  const hashes = verb === 'test' && { testsHash: await version.testsHash(), sourceHash: await version.sourceHash() };
  const runs = await runner(await code.commands(verb), { ...options, readsTests: runsTests(verb) });
  const after = await readCode(project);
  const changed = changesSince(code, after);
  const compared = changed.length ? { runs, changed } : await compareWithBase(project, code, verb, runs, options);
  const outcome = changed.length ? 'stale' : outcomeOf(compared.runs);
  const evidence: Evidence = await record(project, { ...key, ...hashes, ...compared, outcome }, options.signal);
  const result = resultOf(verb, { state: outcome, evidence });
  const failure = changed.length ? problemOf(verb, { state: outcomeOf(runs), evidence }) : undefined;
  if (failure && result.problem) result.problem.problem = `${failure.problem} ${result.problem.problem}`;
  return [result, after];
}

export async function verify(
  project: Project,
  verbs: readonly Verb[],
  options: VerifyOptions,
): Promise<VerifyResult[]> {
  if (project.loaded.broken) throw new BadInput(project.loaded.broken.cause);
  // Fail before a long run whose result could not be kept.
  await project.workspace.store.db();
  const code = await readCode(project);
  const results = await checkAll(project, code, verbs, options);
  // A fixing linter or a docs generator settles after one run. A new file may be output that should be ignored instead.
  const changed = [
    ...new Set(results.flatMap(({ state, evidence }) => (state === 'stale' && evidence?.changed) || [])),
  ];
  if (!changed.length || options.signal?.aborted || !changed.every((path) => code.version.files.has(path)))
    return results;
  options.onOutput?.(`${sample(changed)} changed while the checks ran, so they run once more.\n`);
  return checkAll(project, await readCode(project), verbs, options);
}

async function checkAll(
  project: Project,
  start: Code,
  verbs: readonly Verb[],
  options: VerifyOptions,
): Promise<VerifyResult[]> {
  let code = start;
  const checked: [VerifyResult, Code][] = [];
  const waiting = [...new Set(verbs)];

  /** Goes on until a verb needs a runner and has none, or the code is no longer what the runner holds. */
  async function checkWaiting(runner?: Runner): Promise<void> {
    const hash = code.version.hash();
    for (let verb = waiting[0]; verb && code.version.hash() === hash; verb = waiting[0]) {
      const known = await withoutRunning(project, code, verb, options);
      const done = known ? ([known, code] as const) : runner && (await check(project, code, verb, runner, options));
      if (!done) return;
      checked.push([...done]);
      [, code] = done;
      waiting.shift();
    }
  }
  await checkWaiting();
  while (waiting.length) await withRunner(project, code.version, checkWaiting);

  // A later check may have changed the code that an earlier one passed.
  return checked.map(([result, seen]) => {
    const changed = seen === code ? [] : changesSince(seen, code);
    if (!isGreen(result.state) || !result.evidence || !changed.length) return result;
    return resultOf(result.verb, { state: 'stale', evidence: { ...result.evidence, changed } });
  });
}
