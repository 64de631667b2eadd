// What became of a test that passes on the base, and that the branch's code breaks.
import { isLoosened, onlyGainedArguments } from './case-edits.ts';
import { mentions } from './mentions.ts';
import type { OldTestResult } from './proof.ts';
import type { ProofContext } from './proof-context.ts';
import { linesOnlyIn } from './successors.ts';
import { didNotPass, type Test, type TestStatus } from './test-run.ts';

export interface BrokenTest {
  test: Test;
  /** How it does on the branch's code. If it did not load, nobody knows whether it would still pass. */
  status: TestStatus;
  successors: Test[];
}

type Fate = OldTestResult['fate'] | undefined;

/** For a test that has successors which pass on the branch. `onBaseCode` tells how they do on the base's code. */
async function fateOfRewritten(
  context: ProofContext,
  { test, status, successors }: BrokenTest,
  onBaseCode: ReadonlyMap<Test, TestStatus>,
): Promise<Fate> {
  const { diff } = context;
  const before = await context.caseOf('base', test);
  const cases = await Promise.all(successors.map((it) => context.caseOf('branch', it)));
  const isUnknown = status.outcome === 'not-loaded';
  // Only its surroundings had to change, as when a file is moved, and it passes on the branch as it was written.
  if (isUnknown && cases.some((it) => it?.fingerprint === before?.fingerprint)) return undefined;

  const [addedNames, removedNames] = [diff.namesOnlyOn('branch'), diff.namesOnlyOn('base')];
  const isLoose = cases.map((it) => before !== undefined && it !== undefined && isLoosened(before, it));
  const expectsOtherwise = (successor: Test, at: number) => {
    const onBase = onBaseCode.get(successor) as TestStatus;
    // After a rename, any version of the test fails on the base's code, however little it asserts.
    const lacksCode = onBase.outcome === 'not-loaded' || mentions(addedNames, onBase.message);
    return didNotPass(onBase) && !(lacksCode && isLoose[at]);
  };
  if (successors.some(expectsOtherwise)) return 'changed-expectation';
  if (isLoose.every(Boolean)) return 'weakened';
  const lostLines = linesOnlyIn(before, cases[0]);
  if (mentions(removedNames, lostLines, isUnknown ? '' : status.message) || mentions(diff.retiredNames, lostLines))
    return 'deleted-with-code';
  const functions = new Set(diff.source.functions.flatMap(({ name }) => name.split('.')));
  if (cases.some((it) => before && it && onlyGainedArguments(before, it, functions))) return 'new-arguments';
  return isUnknown ? undefined : 'weakened';
}

/** Undefined if there is nothing to account for. */
export async function fateOf(
  context: ProofContext,
  broken: BrokenTest,
  onBaseCode: ReadonlyMap<Test, TestStatus>,
): Promise<Fate> {
  const { diff, branchRun } = context;
  const { test, status } = broken;
  const successors = broken.successors.filter(({ outcome }) => outcome === 'passed');
  const rewritten = successors.length > 0 && (await fateOfRewritten(context, { ...broken, successors }, onBaseCode));
  const namesake = branchRun.get(test.label);
  if (rewritten === 'changed-expectation' || namesake?.outcome === 'passed') return rewritten || undefined;

  const isUndone = diff.isHarmless && diff.replayed.has(context.changedFileOf(test)?.path ?? '');
  if (isUndone && !namesake && diff.sourcePaths.some((path) => diff.replayed.has(path))) return 'deleted-with-code';

  const [before, now] = [await context.caseOf('base', test), await context.caseOf('branch', test)];
  if (now?.skipped) return 'skipped';
  const isUnchanged = now ? now.fingerprint === before?.fingerprint : !context.changedFileOf(test);
  if (isUnchanged && diff.hasNewTestSetup && rewritten !== undefined) return 'deselected';
  if (namesake) return 'skipped';
  const isUnknown = status.outcome === 'not-loaded';
  const usedRemovedCode =
    mentions(diff.source.removedNames, before?.code, test.name) ||
    mentions(diff.retiredNames, before?.code) ||
    mentions(diff.namesOnlyOn('base'), isUnknown ? before?.code : status.message);
  const isRenamedAndLoosened = rewritten === 'weakened' && !usedRemovedCode;
  if (rewritten === undefined || isRenamedAndLoosened || rewritten === 'new-arguments') return rewritten;
  // Its file needs code that is gone. Unless it names code that is still there, it tested what is gone.
  if (usedRemovedCode || (isUnknown && !now && !mentions(diff.source.declaredNames, before?.code)))
    return 'deleted-with-code';
  return now && !context.changedFileOf(test) ? 'deselected' : 'dropped';
}
