// The first run of a proof: the branch's tests on the branch's code. It is also recorded as `strut verify test`.
import type { Project } from '../../project/project.ts';
import { run as runCommand } from '../../shared/problem.ts';
import { plural } from '../../shared/text.ts';
import { runBaseline } from '../checks/baseline.ts';
import { type CheckRunRecord, CheckRunStore, isGreen } from '../checks/check-run-store.ts';
import type { CheckableCode } from '../checks/checkable-code.ts';
import { failedTests } from '../checks/preexisting-failures.ts';
import { problemForCheckStatus } from '../checks/problems.ts';
import { checkKey, recordCheck } from '../checks/verify.ts';
import { BRANCH, type MixedCopy } from './mixed-copy.ts';
import type { ProofRow } from './proof.ts';
import { filesOf, TestRun } from './test-run.ts';

export interface BranchTests {
  row: ProofRow;
  run: TestRun;
  flaky: string[];
  notes: string[];
}

/** How often the whole command may run before a failure that moves from test to test is blamed on the branch. */
const MAX_ATTEMPTS = 3;

function passed(run: TestRun, remark?: string): BranchTests {
  const count = (outcome: string) => run.all.filter((test) => test.outcome === outcome && !test.isCommand).length;
  const parts = [
    run.all.every(({ isCommand }) => isCommand) && run.all.length
      ? 'the command succeeds'
      : `${count('passed')} passed`,
    count('failed') && `${plural(count('failed'), 'failure')} as on the base`,
    remark,
  ];
  const notes = run.all.some(({ isCommand }) => isCommand)
    ? ['strut cannot read the results of a runner in the test command, so it counts the whole command as one test.']
    : [];
  return {
    row: { run: 'branch', outcome: 'passed', summary: parts.filter(Boolean).join(', ') },
    run,
    flaky: [],
    notes,
  };
}

function failed(evidence: CheckRunRecord, run: TestRun): BranchTests {
  const { problem = '' } = problemForCheckStatus('test', { state: evidence.outcome, evidence }) ?? {};
  const next = `${runCommand('strut', 'verify', 'test')} to see the output, then ${runCommand('strut', 'prove')}`;
  const count = evidence.runs.flatMap(failedTests).length - (evidence.oldFailures?.length ?? 0);
  const summary = count > 0 ? `${count} failed` : 'the command fails';
  return { row: { run: 'branch', outcome: 'failed', summary, problem: { problem, next } }, run, flaky: [], notes: [] };
}

/** A green `strut verify test` of the same code, so that the tests need not run twice. */
export async function recordedBranchTests(project: Project, branch: CheckableCode): Promise<BranchTests | undefined> {
  const recorded = await new CheckRunStore(project).latest({ ...(await checkKey(branch, 'test')), withTests: true });
  return recorded && isGreen(recorded.outcome) ? passed(new TestRun(recorded.runs), 'as recorded earlier') : undefined;
}

export async function runBranchTests(
  project: Project,
  { branch, base }: { branch: CheckableCode; base?: CheckableCode },
  copy: MixedCopy,
  signal?: AbortSignal,
): Promise<BranchTests> {
  const commands = await branch.commands('test');
  if (!commands.length) return passed(new TestRun([]), 'as it has no test command');
  const flaky: string[] = [];
  for (let attempt = 1; ; attempt++) {
    const run = await copy.runAsIs(commands);
    const evidence = await recordCheck({ project, code: branch, base, verb: 'test', runs: [...run.runs] }, { signal });
    if (isGreen(evidence.outcome)) return { ...passed(run), flaky };
    const failures = run.all.filter((it) => it.outcome === 'failed' && !evidence.oldFailures?.includes(it.label));
    if (run.unfinished || attempt === MAX_ATTEMPTS) return { ...failed(evidence, run), flaky };

    if (!failures.length) {
      // A linter or an old failure stopped the command. If the base's fails too, the tests alone decide.
      const onBase = base ? await runBaseline(project, base, 'test', commands, { signal }) : [];
      const testsOnly = onBase.some(({ outcome }) => outcome === 'failed')
        ? await copy.run(BRANCH, commands)
        : undefined;
      const isOld = testsOnly?.all.every((it) => it.outcome !== 'failed' || evidence.oldFailures?.includes(it.label));
      if (!testsOnly?.passed.length || !isOld || testsOnly.runs.some(({ exitCode }) => exitCode !== 0))
        return { ...failed(evidence, run), flaky };
      return { ...passed(testsOnly, 'though the command fails, as on the base'), flaky };
    }
    const again = await copy.run(BRANCH, commands, filesOf(failures));
    const steady = failures.filter((test) => again.get(test.label)?.outcome === 'failed' || test.loadError);
    if (steady.length) return { ...failed(evidence, run), flaky };
    flaky.push(...failures.map(({ label }) => label));
  }
}
