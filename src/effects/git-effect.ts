// Effects on a repository. `path` is the folder that the command runs in.
import type { Replay } from '../project/repo/replay.ts';

export type GitEffect =
  | SwitchBranchEffect
  | StageEffect
  | CommitEffect
  | PushEffect
  | MergeEffect
  | ReplayEffect
  | CreateRefEffect
  | DeleteBranchEffect
  | OpenPrEffect
  | ReadyPrEffect;

export interface SwitchBranchEffect {
  kind: 'switch';
  path: string;
  /** Absent for a detached HEAD. */
  branch?: string;
  /** Where a new branch or a detached HEAD starts; HEAD if absent. */
  start?: string;
  /** The branch tracks a remote branch of the same name. */
  tracks?: boolean;
  /** It is the checked-out branch under a new name. */
  renames?: boolean;
}

export interface StageEffect {
  kind: 'stage';
  path: string;
  /** Relative to the worktree's root; a leading `!` excludes. An empty list means the whole worktree. */
  pathspecs: string[];
  /** `tracked` is `git add -u`, `forced` takes ignored files too, `removal` is `git rm`, and `none` unstages. */
  reach: 'all' | 'tracked' | 'forced' | 'removal' | 'none';
  /** Set for `git stash`, which also removes the changes from the worktree: to tracked files only, or to all. */
  stashes?: 'tracked' | 'all';
}

export interface CommitEffect {
  kind: 'commit';
  path: string;
  /** Pathspecs given to `git commit`: it commits these files as they are on disk, not what is staged. */
  only?: string[];
  /** strut's own trailers in the part of the message that can be known, each as `Key: value`. */
  trailers?: string[];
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
  /** The commits that the remote is known to have, by ref. Set only by the pre-push hook and `strut ci`. */
  held?: Record<string, string>;
}

/** Brings `revision` into the checked-out branch, or into `into`: a merge, pull, rebase, reset or branch move. */
export interface MergeEffect {
  kind: 'merge';
  path: string;
  /** Absent for the checked-out branch, and for a pull request that is named by number. */
  revision?: string;
  /** `default` stands for the base branch of a pull request. */
  into?: { branch: string } | 'default';
  /** The branch then points at `revision` itself. */
  resets?: boolean;
}

/** A revert or cherry-pick. The writes that it makes follow it. */
export interface ReplayEffect {
  kind: 'replay';
  path: string;
  replays: Replay[];
  /** False with `--no-commit`. */
  commits: boolean;
}

/** Makes a branch or a tag, without switching to it. */
export interface CreateRefEffect {
  kind: 'create-ref';
  path: string;
  name: string;
  start: string;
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
  draft?: boolean;
  /** The branch that it is opened from. Absent for the checked-out one. */
  head?: string;
}

/** Marks a draft pull request as ready for review. */
export interface ReadyPrEffect {
  kind: 'ready-pr';
  path: string;
  /** Absent for the checked-out branch, and for a pull request that is named by number. */
  head?: string;
}

const KINDS: string[] = [
  'switch',
  'stage',
  'commit',
  'push',
  'merge',
  'replay',
  'create-ref',
  'delete-branch',
  'open-pr',
  'ready-pr',
];

export const isGitEffect = (effect: { kind: string }): effect is GitEffect => KINDS.includes(effect.kind);
