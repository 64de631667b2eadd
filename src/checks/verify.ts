import { BadInput } from '../base/errors.ts';
import type { Problem } from '../base/problem.ts';
import type { Verb } from '../policy/checks.ts';
import type { Project } from '../project/project.ts';
import { rednessOf } from './baseline.ts';
import { type Code, readCode } from './code.ts';
import { commandsHashOf, type Evidence, Ledger } from './evidence.ts';
import { noTestCommand, problemOf, type Standing } from './problems.ts';
import { record } from './record.ts';
import { outcomeOf, runCommands, type Watching } from './run.ts';

export interface VerifyOptions extends Watching {
  /** Run even what has passed on this code. */
  force?: boolean;
}

export interface VerifyResult extends Standing {
  verb: Verb;
  /** An earlier pass on the same code stood in for a run. */
  reused: boolean;
  /** Absent if nothing stands in the way. */
  problem?: Problem;
}

const MAX_CHANGED = 100;

const resultOf = (verb: Verb, standing: Standing, reused = false): VerifyResult => ({
  verb,
  ...standing,
  reused,
  problem: problemOf(verb, standing),
});

const changesSince = (before: Code, after: Code) => after.version.differingFrom(before.version).slice(0, MAX_CHANGED);

/** Checks one verb, and gives the code as it is afterwards. */
async function check(project: Project, code: Code, verb: Verb, options: VerifyOptions): Promise<[VerifyResult, Code]> {
  const commands = await code.commands(verb);
  if (!commands.length && verb === 'test') {
    const problem = noTestCommand(code.version.files.has('package.json'));
    return [{ verb, state: 'cannot-run', reused: false, problem }, code];
  }
  if (!commands.length) return [resultOf(verb, { state: 'not-applicable' }), code];

  const ledger = new Ledger(project);
  const key = { verb, codeHash: code.version.hash(), commandsHash: commandsHashOf(commands) };
  const branch = verb === 'test' ? await ledger.branchKey((await project.checkout?.head())?.branch) : undefined;
  const earlier = options.force ? undefined : await ledger.latest(key);
  if (earlier?.outcome === 'passed') {
    if (earlier.branch !== branch) await ledger.add({ ...earlier, branch });
    return [resultOf(verb, { state: 'passed', evidence: earlier }, true), code];
  }

  const testsHash = verb === 'test' ? await code.version.testsHash() : undefined;
  const runs = await runCommands(project, commands, { ...options, readsTests: verb === 'test' });
  const after = await readCode(project);
  const changed = changesSince(code, after);
  const run: Omit<Evidence, 'time'> = { ...key, testsHash, branch, outcome: outcomeOf(runs), runs };
  if (changed.length) Object.assign(run, { outcome: 'stale', changed });
  if (verb === 'test' && run.outcome === 'failed') run.redness = await rednessOf(project, code, runs, options);
  const evidence = await record(project, run, options.signal);
  const result = resultOf(verb, { state: evidence.outcome, evidence });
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
  let code = await readCode(project);
  const checked: [VerifyResult, Code][] = [];
  for (const verb of new Set(verbs)) {
    if (options.signal?.aborted) {
      checked.push([resultOf(verb, { state: 'never-run' }), code]);
      continue;
    }
    const [result, after] = await check(project, code, verb, options);
    checked.push([result, after]);
    code = after;
  }
  // A later check may have changed the code that an earlier one passed.
  return checked.map(([result, seen]) => {
    const changed = seen === code ? [] : changesSince(seen, code);
    if (result.state !== 'passed' || !result.evidence || !changed.length) return result;
    return resultOf(result.verb, { state: 'stale', evidence: { ...result.evidence, changed } });
  });
}
