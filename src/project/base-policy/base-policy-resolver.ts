// Finds the policy that a project's own is compared with: that of the commit where its branch began. Local commits can only
// tighten it, because a script can commit on a protected branch, or move one, as easily as it can write a file.
import { join } from 'node:path';
import { readText } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { splitLines } from '../../shared/text.ts';
import { revertUnacceptedLoosenings } from '../policy/compare.ts';
import type { LoadedPolicy } from '../policy/load.ts';
import type { Policy } from '../policy/policy.ts';
import { branchNameOfRef, protectedRefs } from '../repo/branch.ts';
import type { Head, Worktree } from '../repo/worktree.ts';
import { policyFromText, policyTextsAt } from './committed-policy.ts';

/** The key under which a base commit is stored when HEAD is not on a protected branch. */
const OTHER_BRANCH = '';

type Commits = Record<string, string>;

/** The commit of a remote-tracking branch when it was last cloned or fetched, ignoring later pushes from here. */
function lastFetched({ commonDir }: Worktree, ref: string, tip: string): string[] {
  let commit = tip;
  for (const line of splitLines(readText(join(commonDir, 'logs', ref)) ?? '').reverse()) {
    if (!line.endsWith('\tupdate by push')) break;
    commit = line.slice(0, line.indexOf(' '));
  }
  return /^0+$/.test(commit) ? [] : [commit];
}

export class BasePolicyResolver {
  readonly #policies = new Map<string, Promise<Policy>>();

  constructor(
    private readonly strutDir: string,
    private readonly written: LoadedPolicy,
    private readonly worktree: Worktree,
    private readonly accepted: ReadonlySet<string>,
  ) {}

  /**
   * The base policy for `head`. `stored` holds, by protected branch, the commits whose policy was accepted earlier.
   * `counted` is what to store in its place.
   */
  async resolve({ branch, commit }: Head, stored: Commits | undefined): Promise<{ policy: Policy; counted: Commits }> {
    const { worktree, written } = this;
    const counted = stored ? await this.#stillExisting(stored) : await this.#initialBases({ branch, commit });
    if (!commit) return { policy: written.global, counted };
    const known = Object.values(counted);

    // Which branches are protected is a setting too, so it is read from an accepted commit, in a first pass.
    const forkBy = async (policy: Policy) =>
      worktree.mergeBase(commit, [...known, ...(await this.#fetchedTips(policy))]);
    const fork = await forkBy(await this.#policyAt((await forkBy(written.global)) ?? known[0]));
    // Amending or resetting a protected branch does not bring back the policy of its older commits.
    const branchBase = branch === undefined ? undefined : counted[branch];
    const isRewound = branchBase && fork && (await worktree.mergeBase(branchBase, [fork])) === fork;
    const trustedCommit = (isRewound ? branchBase : fork) ?? branchBase ?? known[0];
    const trusted = await this.#policyAt(trustedCommit);

    // Local commits on protected branches since then apply only where they tighten the policy, or were accepted.
    const local = await this.#localTips(trusted);
    const base = await worktree.mergeBase(commit, [...Object.values(local), ...(fork ? [fork] : [])]);
    if (!base) return { policy: trusted, counted };
    const basePolicy = await this.#policyAt(base);
    const { policy, waiting } = revertUnacceptedLoosenings(trusted, basePolicy, written.global, this.accepted);
    const name = branch !== undefined && Object.hasOwn(local, branch) ? branch : OTHER_BRANCH;
    const toRemember = waiting.length ? trustedCommit : base;
    return { policy, counted: toRemember ? { ...counted, [name]: toRemember } : counted };
  }

  /** When strut first sees a repository, it accepts the protected branches as they are, or HEAD if there are none. */
  async #initialBases({ commit }: Head): Promise<Commits> {
    const globalTips = await this.#localTips(this.written.global);
    const fetched = await this.#fetchedTips(this.written.global);
    const [trunk] = [...Object.values(globalTips), ...fetched];
    const listed = await this.#localTips(trunk ? await this.#policyAt(trunk) : this.written.policy);
    const tips = { ...globalTips, ...listed };
    return Object.keys(tips).length || trunk || !commit ? tips : { [OTHER_BRANCH]: commit };
  }

  /** Drops commits that git has garbage-collected. */
  async #stillExisting(stored: Commits): Promise<Commits> {
    const tips = new Set([...(await this.worktree.refs()).values()].map(({ commit }) => commit));
    const existing = Object.entries(stored).map(async (entry) =>
      tips.has(entry[1]) || (await this.worktree.resolve(entry[1])) ? [entry] : [],
    );
    return Object.fromEntries((await Promise.all(existing)).flat());
  }

  async #localTips(policy: Policy): Promise<Commits> {
    const refs = await protectedRefs({ worktree: this.worktree, policy }, 'refs/heads/');
    return Object.fromEntries(refs.map(({ ref, commit }) => [branchNameOfRef(ref), commit]));
  }

  async #fetchedTips(policy: Policy): Promise<string[]> {
    const refs = await protectedRefs({ worktree: this.worktree, policy }, 'refs/remotes/');
    return refs.flatMap(({ ref, commit }) => lastFetched(this.worktree, ref, commit));
  }

  /** A commit whose policy is invalid is treated as having none. */
  async #policyAt(commit: string | undefined): Promise<Policy> {
    const { global } = this.written;
    if (!commit) return global;
    return getOrCompute(this.#policies, commit, async () => {
      const [text] = await policyTextsAt(this.worktree, [commit]);
      return (await policyFromText(text, global, this.strutDir)) ?? global;
    });
  }
}
