// The policy that a change is compared with. It is the base commit's, but a commit made here loosens nothing by itself:
// a script can commit on a protected branch, or move one, as easily as it can write a file.
import { join } from 'node:path';
import { readText } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { splitLines } from '../../shared/text.ts';
import { revertUnacceptedLoosenings } from '../policy/compare.ts';
import type { LoadedPolicy } from '../policy/load.ts';
import type { Policy } from '../policy/policy.ts';
import { branchNameOfRef, protectedBranchMatcher } from '../repo/branch.ts';
import type { Head, Worktree } from '../repo/worktree.ts';
import { policyFromText, policyTextsAt } from './committed-policy.ts';

/** Stands for the branch of a base that was seen from another branch. */
const ELSEWHERE = '';

type Commits = Record<string, string>;

/** Where a remote-tracking branch stood when it was last cloned or fetched, before any push from here. */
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
   * The policy of the base of `head`, as far as it counts. `seen` holds the commits whose policy has counted before,
   * and `counted` is what to remember from now on.
   */
  async resolve({ branch, commit }: Head, seen: Commits | undefined): Promise<{ policy: Policy; counted: Commits }> {
    const { worktree, written } = this;
    const counted = seen ? await this.#living(seen) : await this.#asFound({ branch, commit });
    if (!commit) return { policy: written.global, counted };
    const known = Object.values(counted);

    // The list of protected branches is itself taken from a commit that counts.
    const forkBy = async (policy: Policy) => worktree.mergeBase(commit, [...known, ...(await this.#fetched(policy))]);
    const fork = await forkBy(await this.#policyAt((await forkBy(written.global)) ?? known[0]));
    // Amending or resetting a protected branch does not bring back the policy of its older commits.
    const own = branch === undefined ? undefined : counted[branch];
    const isCutBack = own && fork && (await worktree.mergeBase(own, [fork])) === fork;
    const vouched = (isCutBack ? own : fork) ?? own ?? known[0];
    const trusted = await this.#policyAt(vouched);

    // What was committed here since then counts where it tightens.
    const local = await this.#localTips(trusted);
    const base = await worktree.mergeBase(commit, [...Object.values(local), ...(fork ? [fork] : [])]);
    if (!base) return { policy: trusted, counted };
    const { policy, waiting } = revertUnacceptedLoosenings(
      trusted,
      await this.#policyAt(base),
      written.global,
      this.accepted,
    );
    const name = branch !== undefined && Object.hasOwn(local, branch) ? branch : ELSEWHERE;
    const kept = waiting.length ? vouched : base;
    return { policy, counted: kept ? { ...counted, [name]: kept } : counted };
  }

  /** When strut first sees a repository, its protected branches count as they stand, or its HEAD if it has none. */
  async #asFound({ commit }: Head): Promise<Commits> {
    const usual = await this.#localTips(this.written.global);
    const fetched = await this.#fetched(this.written.global);
    const [trunk] = [...Object.values(usual), ...fetched];
    const listed = await this.#localTips(trunk ? await this.#policyAt(trunk) : this.written.policy);
    const tips = { ...usual, ...listed };
    return Object.keys(tips).length || trunk || !commit ? tips : { [ELSEWHERE]: commit };
  }

  /** Git may have collected a commit that no branch holds. */
  async #living(seen: Commits): Promise<Commits> {
    const tips = new Set([...(await this.worktree.refs()).values()].map(({ commit }) => commit));
    const living = Object.entries(seen).map(async (entry) =>
      tips.has(entry[1]) || (await this.worktree.resolve(entry[1])) ? [entry] : [],
    );
    return Object.fromEntries((await Promise.all(living)).flat());
  }

  async #protectedRefs(policy: Policy, prefix: string): Promise<[ref: string, commit: string][]> {
    const isProtected = await protectedBranchMatcher({ worktree: this.worktree, policy });
    return [...(await this.worktree.refs())].flatMap(([ref, { commit }]) =>
      ref.startsWith(prefix) && isProtected(branchNameOfRef(ref)) ? [[ref, commit] as [string, string]] : [],
    );
  }

  async #localTips(policy: Policy): Promise<Commits> {
    const refs = await this.#protectedRefs(policy, 'refs/heads/');
    return Object.fromEntries(refs.map(([ref, commit]) => [branchNameOfRef(ref), commit]));
  }

  async #fetched(policy: Policy): Promise<string[]> {
    const refs = await this.#protectedRefs(policy, 'refs/remotes/');
    return refs.flatMap(([ref, commit]) => lastFetched(this.worktree, ref, commit));
  }

  /** A commit whose policy is broken counts as having none. */
  async #policyAt(commit: string | undefined): Promise<Policy> {
    const { global } = this.written;
    if (!commit) return global;
    return getOrCompute(this.#policies, commit, async () => {
      const [text] = await policyTextsAt(this.worktree, [commit]);
      return (await policyFromText(text, global, this.strutDir)) ?? global;
    });
  }
}
