import type { CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { BadInput } from '../../shared/errors.ts';
import type { Problem } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import { type BaselineOptions, isTestVerb } from './baseline.ts';
import { type CheckRunRecord, CheckRunStore, hashCommands, isGreen, worstOutcome } from './check-run-store.ts';
import { type CheckRunner, withCheckRunner } from './check-runner.ts';
import { type CheckableCode, loadCheckableCode } from './checkable-code.ts';
import { compareWithBase } from './compare-with-base.ts';
import { type CheckStatus, noTestCommandProblem, problemForCheckStatus } from './problems.ts';
import { recordCheckRun } from './record-check-run.ts';

export interface VerifyOptions extends BaselineOptions {
  /** Let a recorded pass on the same code stand in for a run. Only the engine does, on its way through a workflow. */
  reuse?: boolean;
}

export interface VerifyResult extends CheckStatus {
  verb: CheckKind;
  /** Absent if nothing stands in the way. */
  problem?: Problem;
}

const MAX_CHANGED = 100;

const resultOf = (verb: CheckKind, standing: CheckStatus): VerifyResult => ({
  verb,
  ...standing,
  problem: problemForCheckStatus(verb, standing),
});

const changesSince = (before: CheckableCode, after: CheckableCode) =>
  after.version.pathsDifferingFrom(before.version).slice(0, MAX_CHANGED);

async function keyOf(project: Project, code: CheckableCode, verb: CheckKind) {
  const name = verb === 'test' ? (await project.checkout?.head())?.branch : undefined;
  const branch = await new CheckRunStore(project).branchKey(name);
  return { verb, codeHash: code.version.hash(), commandsHash: hashCommands(await code.commands(verb)), branch };
}

/** The result of a verb that needs no run. */
async function withoutRunning(
  project: Project,
  code: CheckableCode,
  verb: CheckKind,
  { reuse, signal }: VerifyOptions,
) {
  if (signal?.aborted) return resultOf(verb, { state: 'never-run' });
  if (!(await code.commands(verb)).length) {
    if (verb !== 'test') return resultOf(verb, { state: 'not-applicable' });
    return {
      verb,
      state: 'cannot-run',
      problem: noTestCommandProblem(code.version.files.has('package.json')),
    } as const;
  }
  if (!reuse) return undefined;
  const ledger = new CheckRunStore(project);
  const earlier = await ledger.latest({
    verb,
    codeHash: code.version.hash(),
    commandsHash: hashCommands(await code.commands(verb)),
  });
  if (!earlier || !isGreen(earlier.outcome)) return undefined;
  const { branch } = await keyOf(project, code, verb);
  if (earlier.branch !== branch) await ledger.add({ ...earlier, branch });
  return resultOf(verb, { state: earlier.outcome, evidence: earlier });
}

/** Runs one verb, and gives the code as it is afterwards. */
async function check(
  project: Project,
  code: CheckableCode,
  verb: CheckKind,
  runner: CheckRunner,
  options: VerifyOptions,
): Promise<[VerifyResult, CheckableCode]> {
  const { version } = code;
  const key = await keyOf(project, code, verb);
  const hashes = verb === 'test' && { testsHash: await version.testsHash(), sourceHash: await version.sourceHash() };
  const runs = await runner(await code.commands(verb), { ...options, readsTests: isTestVerb(verb) });
  const after = await loadCheckableCode(project);
  const changed = changesSince(code, after);
  const compared = changed.length ? { runs, changed } : await compareWithBase(project, code, verb, runs, options);
  const outcome = changed.length ? 'stale' : worstOutcome(compared.runs);
  const evidence: CheckRunRecord = await recordCheckRun(
    project,
    { ...key, ...hashes, ...compared, outcome },
    options.signal,
  );
  const result = resultOf(verb, { state: outcome, evidence });
  const failure = changed.length ? problemForCheckStatus(verb, { state: worstOutcome(runs), evidence }) : undefined;
  if (failure && result.problem) result.problem.problem = `${failure.problem} ${result.problem.problem}`;
  return [result, after];
}

export async function verify(
  project: Project,
  verbs: readonly CheckKind[],
  options: VerifyOptions,
): Promise<VerifyResult[]> {
  if (project.loadedPolicy.broken) throw new BadInput(project.loadedPolicy.broken.cause);
  // Fail before a long run whose result could not be kept.
  await project.store.db();
  const code = await loadCheckableCode(project);
  const results = await checkAll(project, code, verbs, options);
  // A fixing linter or a docs generator settles after one run. A new file may be output that should be ignored instead.
  const changed = [
    ...new Set(results.flatMap(({ state, evidence }) => (state === 'stale' && evidence?.changed) || [])),
  ];
  if (!changed.length || options.signal?.aborted || !changed.every((path) => code.version.files.has(path)))
    return results;
  options.onOutput?.(`${sample(changed)} changed while the checks ran, so they run once more.\n`);
  return checkAll(project, await loadCheckableCode(project), verbs, options);
}

async function checkAll(
  project: Project,
  start: CheckableCode,
  verbs: readonly CheckKind[],
  options: VerifyOptions,
): Promise<VerifyResult[]> {
  let code = start;
  const checked: [VerifyResult, CheckableCode][] = [];
  const waiting = [...new Set(verbs)];

  /** Goes on until a verb needs a runner and has none, or the code is no longer what the runner holds. */
  async function checkWaiting(runner?: CheckRunner): Promise<void> {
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
  while (waiting.length) await withCheckRunner(project, code.version, checkWaiting);

  // A later check may have changed the code that an earlier one passed.
  return checked.map(([result, seen]) => {
    const changed = seen === code ? [] : changesSince(seen, code);
    if (!isGreen(result.state) || !result.evidence || !changed.length) return result;
    return resultOf(result.verb, { state: 'stale', evidence: { ...result.evidence, changed } });
  });
}
