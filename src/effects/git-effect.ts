// Effects on a repository. `path` is the folder that the command runs in.

export type GitEffect =
  SwitchBranchEffect | StageEffect | CommitEffect | PushEffect | MergeEffect | DeleteBranchEffect | OpenPrEffect;

export interface SwitchBranchEffect {
  kind: 'switch';
  path: string;
  /** Absent for a detached HEAD. */
  branch?: string;
  /** Where a new branch or a detached HEAD starts; HEAD if absent. */
  start?: string;
  /** The branch gets an upstream of its own name. */
  tracks?: boolean;
}

export interface StageEffect {
  kind: 'stage';
  path: string;
  /** From the worktree's root, with `!` before an exception. None means the whole worktree. */
  pathspecs: string[];
  /** `tracked` is `git add -u`, `forced` takes ignored files too, `removal` is `git rm`, and `none` unstages. */
  reach: 'all' | 'tracked' | 'forced' | 'removal' | 'none';
  /** It is a stash, which also takes the changes off the disk: those of tracked files, or all. */
  stashes?: 'tracked' | 'all';
}

export interface CommitEffect {
  kind: 'commit';
  path: string;
  /** Commit just these, as they are on disk, and not what is staged. */
  only?: string[];
}

export interface PushEffect {
  kind: 'push';
  path: string;
  remote?: string;
  refspecs: string[];
  /** `--all` or `--mirror`. */
  everyBranch?: boolean;
  /** `--force-with-lease` */
  lease?: boolean;
  /** The commit that the remote has for each of these refs, where the remote has been asked. */
  held?: Record<string, string>;
}

/** Brings `revision` into the checked-out branch or, where `into` says so, another. */
export interface MergeEffect {
  kind: 'merge';
  path: string;
  /** Absent for the checked-out branch, and for a pull request that is named by number. */
  revision?: string;
  /** `default` is a pull request's base. */
  into?: { branch: string } | 'default';
}

export interface DeleteBranchEffect {
  kind: 'delete-branch';
  path: string;
  branch: string;
}

export interface OpenPrEffect {
  kind: 'open-pr';
  path: string;
  /** Absent where none was given. */
  title?: string;
}

const KINDS: GitEffect['kind'][] = ['switch', 'stage', 'commit', 'push', 'merge', 'delete-branch', 'open-pr'];

export const isGitEffect = (effect: { kind: string }): effect is GitEffect =>
  KINDS.some((kind) => kind === effect.kind);
