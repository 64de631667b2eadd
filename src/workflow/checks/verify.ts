import type { CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { BadInput } from '../../shared/errors.ts';
import type { Problem } from '../../shared/problem.ts';
import { sample } from '../../shared/text.ts';
import { type BaselineOptions, isTestVerb } from './baseline.ts';
import { type CheckRunRecord, CheckRunStore, hashCommands, isGreen, worstOutcome } from './check-run-store.ts';
import { type CheckRunner, withCheckRunner } from './check-runner.ts';
import { type CheckableCode, loadCheckableCode } from './checkable-code.ts';
import { compareWithBase, type FinishedCheck } from './compare-with-base.ts';
import { type CheckStatus, noTestCommandProblem, problemForCheckStatus } from './problems.ts';

export interface VerifyOptions extends BaselineOptions {
  /** Accept a recorded pass for the same code instead of running again. Only the workflow engine sets this. */
  reuse?: boolean;
}

export interface VerifyResult extends CheckStatus {
  verb: CheckKind;
  /** Absent if the result blocks nothing. */
  problem?: Problem;
}

const MAX_CHANGED = 100;

function resultOf(verb: CheckKind, status: CheckStatus, problem = problemForCheckStatus(verb, status)): VerifyResult {
  return { verb, ...status, problem };
}

export const checkKey = async ({ version, commands }: CheckableCode, verb: CheckKind) => ({
  verb,
  codeHash: version.hash(),
  commandsHash: hashCommands(await commands(verb)),
});

/** Only test runs are recorded with their branch. */
async function branchKeyFor(project: Project, verb: CheckKind): Promise<string | undefined> {
  return verb === 'test' ? new CheckRunStore(project).branchKey((await project.checkout?.head())?.branch) : undefined;
}

/** Compares a finished check with the base and records it. It does not count if files `changed` while it ran. */
export async function recordCheck(
  check: FinishedCheck,
  options: BaselineOptions,
  changed: string[] = [],
): Promise<CheckRunRecord> {
  const { project, code, verb, runs } = check;
  const { version } = code;
  const key = { ...(await checkKey(code, verb)), branch: await branchKeyFor(project, verb) };
  const hashes = verb === 'test' && { testsHash: await version.testsHash(), sourceHash: await version.sourceHash() };
  const compared = changed.length ? { runs, changed } : await compareWithBase(check, options);
  const outcome = changed.length ? 'stale' : worstOutcome(compared.runs);
  return new CheckRunStore(project).record({ ...key, ...hashes, ...compared, outcome }, options.signal);
}

/** One pass through a list of verbs. A check may change the code, so the code is read again after each. */
class VerifyPass {
  readonly #store: CheckRunStore;

  constructor(
    private readonly project: Project,
    private code: CheckableCode,
    private readonly options: VerifyOptions,
  ) {
    this.#store = new CheckRunStore(project);
  }

  async run(verbs: readonly CheckKind[]): Promise<VerifyResult[]> {
    const checked: [result: VerifyResult, codeAfter: CheckableCode][] = [];
    const waiting = [...new Set(verbs)];
    /** Stops when a verb has to run and there is no runner, or when the code differs from what the runner has. */
    const checkWaiting = async (runner?: CheckRunner) => {
      const hash = this.code.version.hash();
      for (let verb = waiting[0]; verb && this.code.version.hash() === hash; verb = waiting[0]) {
        const result = (await this.#resultWithoutRunning(verb)) ?? (runner && (await this.#check(verb, runner)));
        if (!result) return;
        checked.push([result, this.code]);
        waiting.shift();
      }
    };
    // First without a runner, because making one may copy the whole project.
    await checkWaiting();
    while (waiting.length) await withCheckRunner(this.project, this.code.version, checkWaiting);

    // A later check may have changed the code that an earlier one passed.
    return checked.map(([result, codeAfter]) => {
      const changed = codeAfter === this.code ? [] : this.#changesSince(codeAfter);
      if (!isGreen(result.state) || !result.evidence || !changed.length) return result;
      return resultOf(result.verb, { state: 'stale', evidence: { ...result.evidence, changed } });
    });
  }

  #changesSince({ version }: CheckableCode): string[] {
    return this.code.version.pathsDifferingFrom(version).slice(0, MAX_CHANGED);
  }

  async #resultWithoutRunning(verb: CheckKind): Promise<VerifyResult | undefined> {
    const { code, options } = this;
    if (options.signal?.aborted) return resultOf(verb, { state: 'never-run' });
    if (!(await code.commands(verb)).length) {
      if (verb !== 'test') return resultOf(verb, { state: 'not-applicable' });
      return resultOf(verb, { state: 'cannot-run' }, noTestCommandProblem(code.version));
    }
    const earlier = options.reuse && (await this.#store.latest(await checkKey(code, verb)));
    if (!earlier || !isGreen(earlier.outcome)) return undefined;
    const branch = await branchKeyFor(this.project, verb);
    if (earlier.branch !== branch) await this.#store.add({ ...earlier, branch });
    return resultOf(verb, { state: earlier.outcome, evidence: earlier });
  }

  async #check(verb: CheckKind, runner: CheckRunner): Promise<VerifyResult> {
    const { project, code, options } = this;
    // These read the files, so they are taken before a check can change them.
    if (verb === 'test') await Promise.all([code.version.testsHash(), code.version.sourceHash()]);
    const runs = await runner(await code.commands(verb), { ...options, readsTests: isTestVerb(verb) });
    this.code = await loadCheckableCode(project);
    const changed = this.#changesSince(code);
    const evidence = await recordCheck({ project, code, verb, runs }, options, changed);
    const result = resultOf(verb, { state: evidence.outcome, evidence });
    // A run that both failed and changed the code reports both.
    const failure = changed.length ? problemForCheckStatus(verb, { state: worstOutcome(runs), evidence }) : undefined;
    if (failure && result.problem) result.problem.problem = `${failure.problem} ${result.problem.problem}`;
    return result;
  }
}

/** Runs the verbs in order on the code on disk, and records each result. */
export async function verify(project: Project, verbs: readonly CheckKind[], options: VerifyOptions) {
  if (project.loadedPolicy.broken) throw new BadInput(project.loadedPolicy.broken.cause);
  // Open the database now, so as to fail before a long run whose result could not be stored.
  await project.store.db();
  const code = await loadCheckableCode(project);
  const results = await new VerifyPass(project, code, options).run(verbs);
  // A fixing linter or a docs generator changes nothing on its second run, so try once more.
  // Not if a file is new, though: that may be output which should be in .gitignore.
  const changed = new Set(results.flatMap(({ state, evidence }) => (state === 'stale' && evidence?.changed) || []));
  const hasNewFile = [...changed].some((path) => !code.version.files.has(path));
  if (!changed.size || hasNewFile || options.signal?.aborted) return results;
  options.onOutput?.(`${sample([...changed])} changed while the checks ran, so they run once more.\n`);
  return new VerifyPass(project, await loadCheckableCode(project), options).run(verbs);
}
