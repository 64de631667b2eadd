// Compares a policy with its base's. This asks git, so a hook does it only after HEAD or the policy has changed.
import { hasSettingValue, revertUnacceptedLoosenings } from '../policy/compare.ts';
import { type LoadedPolicy, readProjectPolicyText } from '../policy/load.ts';
import type { Policy } from '../policy/policy.ts';
import { readTrustContent } from '../policy/trust-content.ts';
import type { Project } from '../project.ts';
import { GitFailure } from '../repo/git/git-failure.ts';
import type { Head, Worktree } from '../repo/worktree.ts';
import { worktreeRoots } from '../repo/worktree-roots.ts';
import { Grants } from '../store/grants.ts';
import { BasePolicyResolver } from './base-policy-resolver.ts';
import { policyFromText, policyTextsAt } from './committed-policy.ts';
import { policyBasesFileFor } from './effective-policy.ts';

async function compare(strutDir: string, written: LoadedPolicy, worktree: Worktree, head: Head) {
  const accepted = new Set(new Grants(strutDir, worktree.commonDir).acceptances().map(({ digest }) => digest));
  const seen = policyBasesFileFor(strutDir, worktree).read();
  const base = await new BasePolicyResolver(strutDir, written, worktree, accepted).resolve(head, seen?.counted);
  return {
    ...revertUnacceptedLoosenings(base.policy, written.policy, written.global, accepted),
    counted: base.counted,
    seen,
  };
}

/** An acceptance ends once no worktree, branch or stash has that setting, so that a script cannot bring it back. */
async function endSpentAcceptances(strutDir: string, { policy, global }: LoadedPolicy, worktree: Worktree) {
  const grants = new Grants(strutDir, worktree.commonDir);
  let spent = grants.acceptances().filter((it) => !hasSettingValue(policy, global, it));
  if (!spent.length || worktree.isMidOperation()) return;
  const tips = [...(await worktree.refs())].flatMap(([ref, { commit }]) =>
    ref.startsWith('refs/heads/') ? commit : [],
  );
  const stashed = await worktree.resolve('refs/stash');
  // The third parent of a stash holds its untracked files.
  const committed = await policyTextsAt(worktree, [...new Set(tips), ...(stashed ? [stashed, `${stashed}^3`] : [])]);
  const texts = [...worktreeRoots(worktree.commonDir).map(readProjectPolicyText), ...committed];
  for (const text of new Set(texts)) {
    const other = await policyFromText(text, global, strutDir);
    spent = spent.filter((it) => !other || !hasSettingValue(other, global, it));
  }
  for (const acceptance of spent) grants.removeAcceptance(acceptance);
}

/** `stamp` stands for HEAD and the policy as they were before git was asked. */
export async function comparePolicyWithBase(
  strutDir: string,
  written: LoadedPolicy,
  worktree: Worktree,
  stamp: string,
): Promise<LoadedPolicy> {
  try {
    const { policy, waiting, counted, seen } = await compare(strutDir, written, worktree, await worktree.head());
    const grants = new Grants(strutDir, worktree.commonDir);
    // An earlier strut recorded only the trust in a whole file.
    const wasTrusted = !seen && waiting.length > 0 && grants.trusts(readTrustContent(worktree.root).digest);
    const counts = wasTrusted || !waiting.length;
    async function save(): Promise<void> {
      if (wasTrusted) await grants.accept(waiting, 'trust');
      await endSpentAcceptances(strutDir, written, worktree);
      const settled = { ...seen?.settled, [worktree.gitDir]: counts ? stamp : '' };
      if (JSON.stringify({ counted, settled }) !== JSON.stringify(seen))
        await policyBasesFileFor(strutDir, worktree).write({ counted, settled });
    }
    return counts
      ? { ...written, saveComparison: save }
      : { ...written, policy, unaccepted: { waiting, written }, saveComparison: save };
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    // The gates report git's failure. Until it is mended, no loosening can be shown to be the base's.
    return {
      ...written,
      policy: revertUnacceptedLoosenings(written.global, written.policy, written.global, new Set()).policy,
    };
  }
}

/** What would count, and what would wait, if the project's policy were this one. */
export async function previewPolicy({ store, loadedPolicy: loaded, checkout }: Project, policy: Policy, head?: Head) {
  if (!checkout) return { policy, waiting: [] };
  const { worktree } = checkout;
  return compare(store.dir, { ...loaded, policy }, worktree, head ?? (await worktree.head()));
}

/** The policy that would count if this commit were checked out. Undefined if its policy is broken. */
export async function effectivePolicyAtCommit(project: Project, commit: string): Promise<Policy | undefined> {
  const { store, loadedPolicy: loaded } = project;
  const [text] = await policyTextsAt(project.requireCheckout().worktree, [commit]);
  const own = await policyFromText(text, loaded.global, store.dir);
  return own && (await previewPolicy(project, own, { commit })).policy;
}
