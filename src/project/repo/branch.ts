import { globMatcher } from '../../shared/globs.ts';
import type { Policy } from '../policy/policy.ts';
import type { Worktree } from './worktree.ts';

export interface Repository {
  worktree: Worktree;
  policy: Policy;
}

export interface BranchInfo {
  /** Absent when HEAD is detached. */
  name?: string;
  isProtected: boolean;
  /** The remote that the branch tracks or should track. Absent when the repository has none. */
  remote?: string;
  /** Whether its upstream is a branch of its own name that the remote has, or a pull request. */
  tracks: boolean;
}

export const branchNameOfRef = (ref: string): string => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');

/** Tells whether a branch name is protected: listed in policy, or a remote's default. */
export async function protectedBranchMatcher({ worktree, policy }: Repository): Promise<(name: string) => boolean> {
  const listed = globMatcher(policy.branches.protected);
  const defaults = [...(await worktree.refs())].flatMap(([ref, { target }]) =>
    target && /^refs\/remotes\/.+\/HEAD$/.test(ref) ? [branchNameOfRef(target)] : [],
  );
  return (name) => listed(name) || defaults.includes(name);
}

/** The protected branches, local and remote, whose full names start with `prefix`. */
export async function protectedRefs(repository: Repository, prefix = ''): Promise<{ ref: string; commit: string }[]> {
  const isProtected = await protectedBranchMatcher(repository);
  return [...(await repository.worktree.refs())]
    .filter(([ref]) => ref.startsWith(prefix) && isProtected(branchNameOfRef(ref)))
    .map(([ref, { commit }]) => ({ ref, commit }));
}

/** `willTrack` says that an earlier command in the same tool call sets the branch's upstream. */
export async function readBranchInfo(repository: Repository, name?: string, willTrack = false): Promise<BranchInfo> {
  const { worktree } = repository;
  const [config, remotes, isProtected] = await Promise.all([
    worktree.config(),
    worktree.remotes(),
    protectedBranchMatcher(repository),
  ]);
  const upstream = config.get(`branch.${name}.remote`) ?? '.';
  const merge = config.get(`branch.${name}.merge`) ?? '';
  const configured = upstream !== '.' && merge === `refs/heads/${name}`;
  // A single-branch clone has no ref for a branch that it pushed.
  const isPushed =
    configured &&
    ((await worktree.refs()).has(`refs/remotes/${upstream}/${name}`) || !(await worktree.fetchesAllBranches(upstream)));
  const preferred = [config.get('remote.pushdefault'), 'origin'];
  const defaultRemote = preferred.find((remote) => remote && remotes.includes(remote));
  return {
    name,
    isProtected: name !== undefined && isProtected(name),
    remote: configured ? upstream : (defaultRemote ?? remotes[0]),
    tracks: isPushed || willTrack || /^refs\/(pull|merge-requests)\//.test(merge),
  };
}
