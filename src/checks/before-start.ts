// What the tests say before a run has changed anything.
import { plural, sample } from '../base/text.ts';
import type { Project } from '../project/project.ts';
import { baselineOf, readBase } from './baseline.ts';
import { failedTests, labelOf } from './old-failures.ts';
import { causesOf } from './problems.ts';
import type { Watching } from './run.ts';

const MAX_NAMED = 10;

export const describeOldFailures = (names: string[]): string =>
  `${plural(names.length, 'test')} already ${names.length === 1 ? 'fails' : 'fail'} on the base: ${sample(names, MAX_NAMED)}. That holds up no branch.`;

/** Runs the base's tests in a copy. Gives what to tell of them, which is nothing if they pass or there are none. */
export async function baseNotices(project: Project, watching: Watching): Promise<string[]> {
  const base = await readBase(project);
  if (!base || (await base.version.tests()).size === 0) return [];
  const runs = await baselineOf(project, base, 'test', await base.commands('test'), watching);
  if (watching.signal?.aborted) return [];
  const names = runs.flatMap(failedTests).map(labelOf);
  const unexplained = runs.filter((run) => run.outcome !== 'passed' && failedTests(run).length === 0);
  return [
    ...(names.length ? [describeOldFailures(names)] : []),
    ...(unexplained.length
      ? [
          `The test check does not pass on the base, and no test is named as the cause: ${causesOf(unexplained)}. The run cannot finish until it passes.`,
        ]
      : []),
  ];
}
