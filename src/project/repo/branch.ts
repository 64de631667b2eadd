import { globMatcher } from '../../shared/globs.ts';
import type { Policy } from '../policy/policy.ts';
import type { Worktree } from './worktree.ts';

interface Repository {
  worktree: Worktree;
  policy: Policy;
}

export interface BranchInfo {
  /** Absent when HEAD is detached. */
  name?: string;
  isProtected: boolean;
  /** The remote that the branch tracks or should track. Absent when the repository has none. */
  remote?: string;
  /** An upstream of the branch's own name is configured, pushed or not. */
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

/** The tips of all protected branches, local and remote. */
export async function protectedCommits(repository: Repository): Promise<string[]> {
  const isProtected = await protectedBranchMatcher(repository);
  return [...(await repository.worktree.refs())]
    .filter(([ref]) => isProtected(branchNameOfRef(ref)))
    .map(([, { commit }]) => commit);
}

/** `willTrack`: an earlier part of the call gives the branch its upstream. */
export async function readBranchInfo(repository: Repository, name?: string, willTrack = false): Promise<BranchInfo> {
  const { worktree } = repository;
  const [config, remotes, isProtected] = await Promise.all([
    worktree.config(),
    worktree.remotes(),
    protectedBranchMatcher(repository),
  ]);
  const upstream = config.get(`branch.${name}.remote`) ?? '.';
  const configured = upstream !== '.' && config.get(`branch.${name}.merge`) === `refs/heads/${name}`;
  const usual = [config.get('remote.pushdefault'), 'origin'].find((remote) => remote && remotes.includes(remote));
  return {
    name,
    isProtected: name !== undefined && isProtected(name),
    remote: configured ? upstream : (usual ?? remotes[0]),
    tracks: configured || willTrack,
  };
}
