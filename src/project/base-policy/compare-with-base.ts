// Compares a policy with the base policy. This runs git, so a hook does it only after HEAD or the policy has changed.

import { hasSettingValue, revertUnacceptedLoosenings } from '../policy/compare.ts';
import { type LoadedPolicy, readProjectPolicyText } from '../policy/load.ts';
import type { Policy } from '../policy/policy.ts';
import { readTrustContent } from '../policy/trust-content.ts';
import type { Project } from '../project.ts';
import { GitFailure } from '../repo/git/git-failure.ts';
import { stashTip } from '../repo/reflog.ts';
import type { Head, Worktree } from '../repo/worktree.ts';
import { worktreeRoots } from '../repo/worktree-roots.ts';
import { Grants } from '../store/grants.ts';
import { readPolicyBases, writePolicyBases } from '../store/policy-bases.ts';
import { BasePolicyResolver } from './base-policy-resolver.ts';
import { policyFromText, policyTextsAt } from './committed-policy.ts';

async function compare(strutDir: string, written: LoadedPolicy, worktree: Worktree, head: Head) {
  const accepted = new Set(new Grants(strutDir, worktree.commonDir).acceptances().map(({ digest }) => digest));
  const stored = readPolicyBases(strutDir, worktree.commonDir);
  const base = await new BasePolicyResolver(strutDir, written, worktree, accepted).resolve(head, stored?.counted);
  const { policy, waiting } = revertUnacceptedLoosenings(base.policy, written.policy, written.global, accepted);
  return { policy, waiting, counted: base.counted, stored };
}

/** An acceptance ends once no worktree, branch or stash has that setting, so that a script cannot bring it back. */
async function removeUnusedAcceptances(strutDir: string, { policy, global }: LoadedPolicy, worktree: Worktree) {
  const grants = new Grants(strutDir, worktree.commonDir);
  let unused = grants.acceptances().filter((it) => !hasSettingValue(policy, global, it));
  if (!unused.length || worktree.isMidOperation()) return;
  const tips = [...(await worktree.refs())].flatMap(([ref, { commit }]) =>
    ref.startsWith('refs/heads/') ? commit : [],
  );
  const stashed = await stashTip(worktree);
  // The third parent of a stash holds its untracked files.
  const committed = await policyTextsAt(worktree, [...new Set(tips), ...(stashed ? [stashed, `${stashed}^3`] : [])]);
  const texts = [...worktreeRoots(worktree.commonDir).map(readProjectPolicyText), ...committed];
  for (const text of new Set(texts)) {
    const other = await policyFromText(text, global, strutDir);
    unused = unused.filter((it) => !other || !hasSettingValue(other, global, it));
  }
  for (const acceptance of unused) grants.removeAcceptance(acceptance);
}

/** Reverts the unaccepted loosenings in `written`. `stamp` identifies HEAD and the policy, and must be taken before git runs. */
export async function comparePolicyWithBase(
  strutDir: string,
  written: LoadedPolicy,
  worktree: Worktree,
  stamp: string,
): Promise<LoadedPolicy> {
  try {
    const { policy, waiting, counted, stored } = await compare(strutDir, written, worktree, await worktree.head());
    const grants = new Grants(strutDir, worktree.commonDir);
    // Earlier versions recorded trust only for the whole file, not for each setting.
    const wasTrusted = !stored && waiting.length > 0 && grants.trusts(readTrustContent(worktree.root).digest);
    const appliesInFull = wasTrusted || !waiting.length;
    async function saveComparison(): Promise<void> {
      if (wasTrusted) await grants.accept(waiting, 'trust');
      await removeUnusedAcceptances(strutDir, written, worktree);
      const settled = { ...stored?.settled, [worktree.gitDir]: appliesInFull ? stamp : '' };
      if (JSON.stringify({ counted, settled }) !== JSON.stringify(stored))
        await writePolicyBases(strutDir, worktree.commonDir, { counted, settled });
    }
    if (appliesInFull) return { ...written, saveComparison };
    return { ...written, policy, unaccepted: { waiting, written }, saveComparison };
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    // The gates report git's failure. Until it is fixed the base is unknown, so every loosening of the global policy is reverted.
    const { policy } = revertUnacceptedLoosenings(written.global, written.policy, written.global, new Set());
    return { ...written, policy };
  }
}

/** The policy that would apply, and the changes that would need acceptance, if the project's file said `policy`. */
export async function previewPolicy({ store, loadedPolicy, checkout }: Project, policy: Policy, head?: Head) {
  if (!checkout) return { policy, waiting: [] };
  const { worktree } = checkout;
  return compare(store.dir, { ...loadedPolicy, policy }, worktree, head ?? (await worktree.head()));
}

/** The policy that would apply if this commit were checked out. Undefined if its policy file is invalid. */
export async function effectivePolicyAtCommit(project: Project, commit: string): Promise<Policy | undefined> {
  const { store, loadedPolicy } = project;
  const [text] = await policyTextsAt(project.requireCheckout().worktree, [commit]);
  const policy = await policyFromText(text, loadedPolicy.global, store.dir);
  return policy && (await previewPolicy(project, policy, { commit })).policy;
}
