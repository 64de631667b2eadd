import { protectedBranchMatcher } from '../../project/repo/branch.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import type { PushEffect } from '../git-effect.ts';
import { isKnown } from '../program-call.ts';
import type { GitStep } from './timeline.ts';

export interface PushUpdate {
  /** On the remote. Absent for a tag. */
  branch?: string;
  /** The existing commit that is pushed. Absent for a deletion. */
  commit?: string;
  /** The call commits on top of that first. */
  addsCommit: boolean;
  /** The branch is protected, and the remote has it already, or may have. */
  updatesProtectedBranch: boolean;
}

export interface PushPlan {
  checkout: Checkout;
  remote: string;
  forceWithLease: boolean;
  /** Commits that the remote has just said it has. */
  remoteCommits: string[];
  updates: PushUpdate[];
}

export async function planPushes(steps: GitStep[]): Promise<PushPlan[]> {
  const plans: PushPlan[] = [];
  for (const { effect, checkout } of steps) if (effect.kind === 'push') plans.push(await planOf(checkout, effect));
  return plans;
}

async function planOf(checkout: Checkout, push: PushEffect): Promise<PushPlan> {
  const { worktree } = checkout;
  const [current, config, refs, remotes] = await Promise.all([
    checkout.branch(),
    worktree.config(),
    worktree.refs(),
    worktree.remotes(),
  ]);
  const remote = push.remote ?? config.get(`branch.${current.name}.pushremote`) ?? current.remote ?? 'origin';
  const isProtected = await protectedBranchMatcher(checkout);
  // Of a bare URL nothing is known, so it is taken to have what any remote has.
  const meant = remotes.includes(remote) ? [remote] : remotes;
  const isOutOfSight = (await Promise.all(meant.map((name) => worktree.fetchesAllBranches(name)))).includes(false);
  const remoteHas = (branch: string) =>
    isOutOfSight || meant.some((name) => refs.has(`refs/remotes/${name}/${branch}`));

  const refspecs = push.refspecs.length ? push.refspecs : [impliedRefspec(push, config, remote, current.name)];
  const local = [...refs.keys()].flatMap((ref) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? []);
  const pairs = refspecs.flatMap((refspec) => {
    const [source = '', target = source] = refspec
      .replace(/^\+/, '')
      .replace(/(^|:)(refs\/)?heads\//g, '$1')
      .split(':');
    if (refspec === ':' || source === '*') return local.map((name) => [name, name] as const);
    return [
      [isKnown(source) ? source : 'HEAD', ['HEAD', '@'].includes(target) ? (current.name ?? '') : target] as const,
    ];
  });

  // One at a time, as each may start a git process.
  const updates: PushUpdate[] = [];
  for (const [source, target] of pairs) {
    const isTag =
      target.startsWith('refs/') || (source === target && !local.includes(source) && source !== current.name);
    const branch = isTag || !target || !isKnown(target) ? undefined : target;
    // A name that git does not know yet is a tag or a branch that the call makes here.
    const commit = source ? ((await checkout.resolve(source)) ?? (await checkout.head()).commit) : undefined;
    const hitsProtected =
      isKnown(target) && isProtected(target) && (push.held ? `refs/heads/${target}` in push.held : remoteHas(target));
    updates.push({
      branch,
      commit,
      addsCommit: checkout.hasPendingCommitOn(source),
      updatesProtectedBranch: hitsProtected,
    });
  }
  const held = Object.values(push.held ?? {});
  return { checkout, remote, remoteCommits: held, forceWithLease: push.lease ?? false, updates };
}

function impliedRefspec(
  { everyBranch }: PushEffect,
  config: ReadonlyMap<string, string>,
  remote: string,
  branch?: string,
): string {
  const mode = config.get('push.default');
  if (everyBranch || mode === 'matching') return '*';
  const upstream = mode === 'upstream' || mode === 'tracking' ? config.get(`branch.${branch}.merge`) : undefined;
  return config.get(`remote.${remote}.push`) ?? (upstream ? `HEAD:${upstream}` : 'HEAD');
}
