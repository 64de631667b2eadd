import { isKnown } from '../src/effects/program-call.ts';
import type { GitStep } from '../src/effects/timeline/timeline.ts';
import type { CheckContext, Finding } from '../src/engine/gate.ts';
import { defineGate, refuse } from '../src/engine/gate.ts';
import { run } from '../src/shared/problem.ts';
import { isCheckedInLine, whyLineIsNotEnough } from './checked-in-line.ts';
import { addsToProtected, isUnknownPullRequest, type Merge, mergedCode } from './merged-code.ts';

async function checkMerge(context: CheckContext, step: GitStep, merge: Merge): Promise<Finding | undefined> {
  const { checkout } = step;
  const { project, checks, earlierFindings = [] } = context;
  const { source, commit, exists } = await mergedCode(project, checkout, merge);
  const verb = (await checks.commandsFor('e2e', commit)).length ? 'e2e' : 'test';
  if (!(await checks.commandsFor(verb, commit)).length) return;

  const verify = run('strut', 'verify', verb);
  const awaitsProof = verb === 'test' && earlierFindings.some(({ gate, mode }) => gate === 'proof' && mode === 'block');
  const refusal = (problem: string, next: string) =>
    refuse(problem, awaitsProof ? 'nothing more, as the proof above counts as this run' : next);
  if (await isUnknownPullRequest(checkout, merge.revision)) {
    const problem = 'strut cannot tell from here what that pull request holds.';
    return refusal(problem, `check out its branch, ${verify}, and merge from there`);
  }
  if (await isCheckedInLine(context, step, source, verb, exists && !commit)) return;
  const needs = `Merging ${isKnown(source) ? source : 'that'} into a protected branch needs a green run of its code.`;
  if (!exists) {
    const problem = `${needs} That code is not here yet.`;
    return refusal(problem, `make or fetch it first, ${verify} on it, then merge in a command of its own`);
  }
  const [unmet] = await checks.problems([verb], commit);
  return (
    unmet && refusal(`${needs} ${unmet.problem}${awaitsProof ? '' : whyLineIsNotEnough(context, verb)}`, unmet.next)
  );
}

export default defineGate({
  id: 'e2e-merge',
  description: 'Code reaches a protected branch only after strut has seen its end-to-end tests pass.',
  on: ['PreToolUse'],
  keepsOrder: true,
  ci: false,
  probe: {
    description: 'a merge of untested code',
    stage: 'committed',
    call: { bash: 'git switch main && git merge feature/cart' },
  },
  async check(context) {
    for (const step of await context.gitSteps()) {
      const { effect, checkout } = step;
      const counts = effect.kind === 'merge' && (await addsToProtected(checkout, effect));
      const finding = counts && (await checkMerge(context, step, effect));
      if (finding) return finding;
    }
  },
});
