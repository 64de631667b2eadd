// A test may reach a deleted function only through other code, and so never name it. Emptying that function on the
// base shows which tests depended on it.
import type { ProofContext } from './proof-context.ts';
import { analyseSourceChanges } from './source-changes.ts';
import { didNotPass, filesOf, type Test } from './test-run.ts';

const MAX_TRIED = 5;

/** Those of the `dropped` tests that tested a function which the branch deleted. `kept` are tests that it does not break. */
export async function testsOfDeletedFunctions(context: ProofContext, dropped: Test[], kept: Test[]): Promise<Test[]> {
  const { files, sourcePaths } = context.diff;
  const reversed = files
    .filter(({ path }) => sourcePaths.includes(path))
    .map((it) => ({ path: it.path, before: it.branch, after: it.base }));
  const deleted = (await analyseSourceChanges(reversed)).functions.filter(({ isNew }) => isNew);
  const found = new Set<Test>();
  for (const target of deleted.slice(0, MAX_TRIED)) {
    if (found.size === dropped.length) break;
    const replaced = new Map([[target.file, target.emptied()]]);
    const run = await context.run({ code: 'base', tests: 'base', replaced }, filesOf(dropped));
    // If a test that still passes needed it too, its work is now done elsewhere: it was renamed or inlined.
    if (kept.some((test) => didNotPass(run.statusOf(test)))) continue;
    for (const test of dropped) if (run.statusOf(test).outcome === 'failed') found.add(test);
  }
  return [...found];
}
