// Tells the user, when a workflow run starts, which tests already fail on the branch's base.

import type { Project } from '../../project/project.ts';
import { plural, sample } from '../../shared/text.ts';
import { loadBaseCode, runBaseline } from './baseline.ts';
import { failedTests, testLabel } from './preexisting-failures.ts';
import { describeFailureCauses } from './problems.ts';
import type { ProgressOptions } from './run-commands.ts';

const MAX_NAMED = 10;

export const describePreexistingFailures = (names: string[]): string =>
  `${plural(names.length, 'test')} already ${names.length === 1 ? 'fails' : 'fail'} on the base: ${sample(names, MAX_NAMED)}. That does not block the branch.`;

/**
 * Runs the base's tests in a copy and describes their failures. Single tests that fail are `notices`. A test command that
 * fails as a whole is among the `problems`, as it would hold up every step.
 */
export async function checkBaseline(
  project: Project,
  progress: ProgressOptions,
): Promise<{ notices: string[]; problems: string[] }> {
  const none = { notices: [], problems: [] };
  const base = await loadBaseCode(project);
  if (!base || (await base.version.testFiles()).size === 0) return none;
  const runs = await runBaseline(project, base, 'test', await base.commands('test'), progress);
  if (progress.signal?.aborted) return none;
  const names = runs.flatMap(failedTests).map(testLabel);
  const unexplained = runs.filter((run) => run.outcome !== 'passed' && failedTests(run).length === 0);
  const notices = names.length ? [describePreexistingFailures(names)] : [];
  if (!unexplained.length) return { notices, problems: [] };
  const problem = `The test check does not pass on the base, and no test is named as the cause: ${describeFailureCauses(unexplained)}. The run cannot finish until it passes.`;
  return { notices, problems: [problem] };
}
