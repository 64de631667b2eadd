import { isKnown } from '../src/effects/program-call.ts';
import type { GitStep } from '../src/effects/timeline/timeline.ts';
import type { CheckContext, Finding } from '../src/engine/gate.ts';
import { defineGate, refuse } from '../src/engine/gate.ts';
import type { Checkout } from '../src/project/repo/checkout.ts';
import { run } from '../src/shared/problem.ts';
import { unhashedFileMatcher } from '../src/workflow/checks/unhashed-files.ts';

type Merge = Extract<GitStep['effect'], { kind: 'merge' }>;

/** The branch's own upstream, on any remote, or commits that it holds already. */
async function bringsNothingNew(checkout: Checkout, target: string, revision: string): Promise<boolean> {
  const remotes = await checkout.worktree.remotes();
  const name = revision.replace(/^(refs\/)?(remotes|heads)\//, '');
  if (/^(\S*@\{u(pstream)?\}|FETCH_HEAD)$/i.test(name) && !(await checkout.resolve(name))) return true;
  if (name.replace(/^[^/]+\//, '') === target && !(name !== target && (await checkout.hasBranch(name)))) return true;
  if (checkout.hasPendingCommitOn(name)) return false;
  const commit = await checkout.resolve(revision);
  const branches = [target, ...remotes.map((remote) => `${remote}/${target}`)];
  const tips = (await Promise.all(branches.map((tip) => checkout.resolve(tip)))).filter((tip) => tip !== undefined);
  return commit !== undefined && (await checkout.worktree.mergeBase(commit, tips)) === commit;
}

async function addsToProtected(checkout: Checkout, { revision = 'HEAD', into }: Merge): Promise<boolean> {
  if (into === 'default') return true;
  const target = into?.branch ?? (await checkout.branch()).name;
  if (!target || !(await checkout.isProtected(target)) || !(await checkout.resolve(target))) return false;
  return !(await bringsNothingNew(checkout, target, revision));
}

/** The code that would be merged: a commit, or without one the files as they stand. */
async function codeOf({ project }: CheckContext, checkout: Checkout, { revision = 'HEAD', into }: Merge) {
  const { name = 'HEAD', remote } = await checkout.branch();
  const source = revision === 'HEAD' ? name : revision;
  const isCheckedOut = source === (await project.checkout?.branch())?.name;
  if (isCheckedOut && (into === 'default' || checkout.hasPendingCommitOn(source))) {
    return { source, exists: [...checkout.pending.files.keys()].every(await unhashedFileMatcher(project)) };
  }
  const commit = (await checkout.resolve(source)) ?? (await checkout.resolve(`${remote}/${source}`));
  return { source, commit, exists: commit !== undefined && !checkout.hasPendingCommitOn(source) };
}

async function checkMerge(context: CheckContext, checkout: Checkout, merge: Merge): Promise<Finding | undefined> {
  const { checks } = context;
  const { source, commit, exists } = await codeOf(context, checkout, merge);
  const verb = (await checks.commandsFor('e2e', commit)).length ? 'e2e' : 'test';
  if (!(await checks.commandsFor(verb, commit)).length) return;

  const verify = run('strut', 'verify', verb);
  if (!merge.revision && (await checkout.branch()).isProtected) {
    const problem = 'strut cannot tell from here what that pull request holds.';
    return refuse(problem, `check out its branch, ${verify}, and merge from there`);
  }
  const needs = `Merging ${isKnown(source) ? source : 'that'} into a protected branch needs a green run of its code.`;
  if (!exists) {
    const problem = `${needs} That code is not here yet.`;
    return refuse(problem, `make or fetch it first, ${verify} on it, then merge in a command of its own`);
  }
  const [unmet] = await checks.problems([verb], commit);
  return unmet && refuse(`${needs} ${unmet.problem}`, unmet.next);
}

export default defineGate({
  id: 'e2e-merge',
  description: 'Code reaches a protected branch only after strut has seen its end-to-end tests pass.',
  on: ['PreToolUse'],
  ci: false,
  probe: {
    description: 'a merge of untested code',
    stage: 'committed',
    call: { bash: 'git switch main && git merge feature/cart' },
  },
  async check(context) {
    for (const { effect, checkout } of await context.gitSteps()) {
      const counts = effect.kind === 'merge' && (await addsToProtected(checkout, effect));
      const finding = counts && (await checkMerge(context, checkout, effect));
      if (finding) return finding;
    }
  },
});
