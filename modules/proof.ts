import { isKnown } from '../src/effects/program-call.ts';
import type { GitStep } from '../src/effects/timeline/timeline.ts';
import type { CheckContext } from '../src/engine/gate.ts';
import { defineGate, refuse } from '../src/engine/gate.ts';
import type { Project } from '../src/project/project.ts';
import { branchNameOfRef } from '../src/project/repo/branch.ts';
import type { Checkout } from '../src/project/repo/checkout.ts';
import { agentChanges, commitCommandLine, stashCommandLine } from '../src/project/repo/uncommitted.ts';
import { type Problem, run } from '../src/shared/problem.ts';
import { sample } from '../src/shared/text.ts';
import { adviceForCommit } from '../src/workflow/checks/commit-advice.ts';
import type { Proofs } from '../src/workflow/proof/proofs.ts';
import {
  isCheckedInLine,
  leftOutOfCommits,
  loadVersion,
  replaysCommits,
  whyLineIsNotEnough,
} from './checked-in-line.ts';
import { addsToProtected, isUnknownPullRequest, type Merge, mergedCode } from './merged-code.ts';

const PROVE = run('strut', 'prove');

/** A pull request holds the code that merging it would bring. */
async function mergeProposedBy({ effect, checkout }: GitStep): Promise<Merge | undefined> {
  if (effect.kind === 'merge') return (await addsToProtected(checkout, effect)) ? effect : undefined;
  const asksForReview = effect.kind === 'ready-pr' || (effect.kind === 'open-pr' && !effect.draft);
  return asksForReview ? { revision: effect.head, into: 'default' } : undefined;
}

/** Whether the call first moves the branch in a way whose result strut does not predict, as a merge or rebase does. */
async function isRewrittenBefore({ effects, gitSteps }: CheckContext, step: GitStep, branch: string): Promise<boolean> {
  const steps = await gitSteps();
  for (const { effect, checkout } of steps.slice(0, steps.indexOf(step))) {
    if (effect.kind !== 'merge' || effect.into === 'default') continue;
    if (branch === (effect.into ?? (await checkout.head())).branch) return true;
  }
  return effects.slice(0, effects.indexOf(step.effect)).some(replaysCommits);
}

/** `strut prove` proves the files on disk, so the advice for a commit has to make the two the same. */
async function commitProblems(project: Project, proofs: Proofs, commit: string, branch: string): Promise<Problem[]> {
  const problems = await proofs.problems({ commit, branch });
  if (!problems.length) return [];
  const checkout = project.requireCheckout();
  const [onDisk, atCommit] = await Promise.all([loadVersion(project), loadVersion(project, commit)]);
  const head = await checkout.head();
  const uncommitted = head.commit === commit ? onDisk.pathsDifferingFrom(atCommit) : [];
  if (!uncommitted.length) {
    const command = (await proofs.latest({ commit, branch })) ? undefined : 'strut prove';
    return Promise.all(problems.map((it) => adviceForCommit(project, it, command, branch, atCommit, onDisk)));
  }

  const byAgent = await agentChanges(checkout);
  const commitAll = commitCommandLine('MESSAGE', byAgent);
  const changes = `the changes to ${sample(uncommitted)}, which are not committed`;
  const otherwise = `If they do not belong in it, \`${stashCommandLine(byAgent)}\` them, ${PROVE}, then \`git stash pop\``;
  const next = (line: string) => `run \`${line}\` with your message. ${otherwise}`;
  if (!(await proofs.latest())) {
    const found = problems.map(({ problem }) => problem).join(' ');
    return [{ problem: `${found} A proof would now include ${changes}.`, next: next(`${commitAll} && strut prove`) }];
  }
  const unmet = await proofs.problems();
  return unmet.length ? unmet : [{ problem: `What was proved includes ${changes}.`, next: next(commitAll) }];
}

/** Acceptances belong to a branch, which a call may name by its remote's copy or by its commit. */
async function branchOf(checkout: Checkout, source: string, commit: string): Promise<string> {
  if (await checkout.hasBranch(source)) return source;
  const names = [...(await checkout.worktree.refs())].flatMap(([ref, tip]) =>
    tip.commit === commit && !tip.target ? branchNameOfRef(ref) : [],
  );
  return names.find((name) => source.endsWith(`/${name}`)) ?? names[0] ?? source;
}

async function problemsOf(context: CheckContext, step: GitStep, merge: Merge): Promise<Problem[]> {
  const { project, checks } = context;
  const { effect, checkout } = step;
  const proofs = new (await import('../src/workflow/proof/proofs.ts')).Proofs(project, checks);
  const code = await mergedCode(project, checkout, merge);
  const { source } = code;
  const commitsFirst = checkout.hasPendingCommitOn(source);
  const commit = commitsFirst ? undefined : (code.commit ?? (await checkout.resolve(source)));
  if (!(await proofs.applies(commit))) return [];
  if (effect.kind !== 'open-pr' && (await isUnknownPullRequest(checkout, merge.revision))) {
    const next = `check out its branch, ${PROVE}, and try again from there`;
    return [{ problem: 'strut cannot tell from here what that pull request holds.', next }];
  }
  if (await isCheckedInLine(context, step, source, 'proof')) return [];

  const name = isKnown(source) ? source : 'that';
  const subject =
    effect.kind === 'merge' ? `Merging ${name} into a protected branch` : `A pull request of ${name} that is no draft`;
  const needing = ({ problem, next }: Problem) => ({
    problem: `${subject} needs a proof of its code. ${problem}${whyLineIsNotEnough(context, 'proof')}`,
    next,
  });
  if (!(commit || code.exists) || (await isRewrittenBefore(context, step, source))) {
    const next = `make or fetch it first, ${PROVE} on it, then do the rest in a command of its own`;
    return [needing({ problem: 'That code is not here yet.', next })];
  }
  if (commit)
    return (await commitProblems(project, proofs, commit, await branchOf(checkout, source, commit))).map(needing);

  const leftOut = await leftOutOfCommits(context, step, source);
  if (!leftOut.length) return (await proofs.problems()).map(needing);
  const problem = `A proof is of the files on disk, and this commit would leave out the changes to ${sample(leftOut)}.`;
  const prove = (await proofs.problems()).length ? `, ${PROVE}` : '';
  return [needing({ problem, next: `commit those too${prove}, then do the rest in a command of its own` })];
}

export default defineGate({
  id: 'proof',
  description: 'A pull request that is no draft, and a merge into a protected branch, need a proof of their code.',
  on: ['PreToolUse'],
  keepsOrder: true,
  ci: false,
  probe: {
    description: 'a pull request with no proof',
    stage: 'committed',
    call: { bash: 'gh pr create --title "T001 Add up the cart"' },
  },
  async check(context) {
    for (const step of await context.gitSteps()) {
      const merge = await mergeProposedBy(step);
      const problems = merge ? await problemsOf(context, step, merge) : [];
      if (problems.length) return problems.map(({ problem, next }) => refuse(problem, next));
    }
  },
});
