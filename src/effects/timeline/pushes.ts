import { protectedBranchMatcher } from '../../project/repo/branch.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { mapInOrder } from '../collections.ts';
import type { PushEffect } from '../git-effect.ts';
import { isKnown } from '../program-call.ts';
import type { GitStep } from './timeline.ts';

export interface PushUpdate {
  /** On the remote. Absent for a tag. */
  branch?: string;
  /** The existing commit that is pushed. Absent for a deletion. */
  commit?: string;
  /** The same tool call adds a commit on top of it before pushing. */
  addsCommit: boolean;
  /** The branch is protected, and the remote has it already, or may have. */
  updatesProtectedBranch: boolean;
}

export interface PushPlan {
  checkout: Checkout;
  remote: string;
  forceWithLease: boolean;
  /** Commits that the remote is known to have, from the pre-push hook or `strut ci`. */
  remoteCommits: string[];
  updates: PushUpdate[];
}

/** For each push among the steps, which remote refs it would update, and to which commits. */
export async function planPushes(steps: GitStep[]): Promise<PushPlan[]> {
  const plans: PushPlan[] = [];
  for (const { effect, checkout } of steps) if (effect.kind === 'push') plans.push(await planPush(checkout, effect));
  return plans;
}

async function planPush(checkout: Checkout, push: PushEffect): Promise<PushPlan> {
  const { worktree } = checkout;
  const [current, config, refs, remotes] = await Promise.all([
    checkout.branch(),
    worktree.config(),
    worktree.refs(),
    worktree.remotes(),
  ]);
  const remote = push.remote ?? config.get(`branch.${current.name}.pushremote`) ?? current.remote ?? 'origin';
  const isProtected = await protectedBranchMatcher(checkout);
  // A push to a URL has no remote-tracking refs, so assume that it has the branches of every remote.
  const candidates = remotes.includes(remote) ? [remote] : remotes;
  const fetchesAll = await Promise.all(candidates.map((name) => worktree.fetchesAllBranches(name)));
  const remoteHas = (branch: string) =>
    fetchesAll.includes(false) || candidates.some((name) => refs.has(`refs/remotes/${name}/${branch}`));

  const implied = push.everyBranch ? '*' : impliedRefspec(config, remote, current.name);
  const refspecs = push.refspecs.length ? push.refspecs : [implied];
  const local = [...refs.keys()].flatMap((ref) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? []);
  const pairs = refspecs.flatMap((refspec) => {
    const shortened = refspec.replace(/^\+/, '').replace(/(^|:)(refs\/)?heads\//g, '$1');
    const [source = '', target = source] = shortened.split(':');
    if (refspec === ':' || source === '*') return local.map((name) => [name, name] as const);
    const branch = ['HEAD', '@'].includes(target) ? (current.name ?? '') : target;
    return [[isKnown(source) ? source : 'HEAD', branch] as const];
  });

  // One at a time, as each may start a git process.
  const updates = await mapInOrder(pairs, async ([source, target]): Promise<PushUpdate> => {
    const isTag =
      target.startsWith('refs/') || (source === target && !local.includes(source) && source !== current.name);
    const branch = isTag || !target || !isKnown(target) ? undefined : target;
    // A name that git cannot resolve yet is a tag or branch that the same call creates at HEAD.
    const commit = source ? ((await checkout.resolve(source)) ?? (await checkout.head()).commit) : undefined;
    const updatesProtectedBranch =
      isKnown(target) && isProtected(target) && (push.held ? `refs/heads/${target}` in push.held : remoteHas(target));
    return { branch, commit, addsCommit: checkout.hasPendingCommitOn(source), updatesProtectedBranch };
  });
  const remoteCommits = Object.values(push.held ?? {});
  return { checkout, remote, remoteCommits, forceWithLease: push.lease ?? false, updates };
}

/** What a `git push` without a refspec pushes. */
function impliedRefspec(config: ReadonlyMap<string, string>, remote: string, branch?: string): string {
  const mode = config.get('push.default');
  if (mode === 'matching') return '*';
  const upstream = mode === 'upstream' || mode === 'tracking' ? config.get(`branch.${branch}.merge`) : undefined;
  return config.get(`remote.${remote}.push`) ?? (upstream ? `HEAD:${upstream}` : 'HEAD');
}
