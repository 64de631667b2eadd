import type { GitEffect } from './git-effect.ts';

/** What a tool call would do, whichever tool does it. Paths are absolute, with links resolved. */
export type Effect = ReadEffect | WriteEffect | DeleteEffect | MoveEffect | RunEffect | HazardEffect | GitEffect;

export interface ReadEffect {
  kind: 'read';
  path: string;
  /** The content goes to another file or a program's own use, and is not shown to the agent. */
  unseen?: boolean;
  /** The call does not name it: a search of a folder above it would show some of its lines. */
  searched?: boolean;
}

export interface WriteEffect {
  kind: 'write';
  path: string;
  /** The whole file afterwards, where that can be known. */
  content?: string;
}

export interface DeleteEffect {
  kind: 'delete';
  path: string;
  /** As with `rm -r`. The path may be a folder, or one that does not exist here. */
  recursive?: boolean;
}

/** Within one project. A move between two is a delete in one and a write in the other. */
export interface MoveEffect {
  kind: 'move';
  path: string;
  from: string;
}

/** Each program on a command line, wrappers and what they wrap alike. It comes before that program's other effects. */
export interface RunEffect {
  kind: 'run';
  /** The folder that it runs in. */
  path: string;
  /** The program as it was named, then its arguments. A word may hold `UNKNOWN`. */
  argv: string[];
  /** The program without folders or `.exe`. */
  name: string;
  /** What is fed to it, for the few programs that take orders that way, such as `claude`, `at` and `crontab`. */
  input?: string;
  /** It may change files in ways that no effect shows. */
  opaque: boolean;
  /** It only starts another program, which has a `run` of its own. */
  wraps?: boolean;
}

/** In `revision`, HEAD and a name that cannot be known are left out. */
export type Hazard =
  | { name: 'restore-files'; files: string[]; revision?: string }
  | { name: 'hard-reset'; revision?: string }
  | { name: 'forced-switch' | 'forced-clean' | 'overwrite-worktree' | 'overwrite-submodules' }
  | { name: 'drop-stash' | 'force-push' | 'skip-hooks' | 'disable-hooks' };

/** A command that destroys work or skips a safeguard, whatever state the repository is in. */
export interface HazardEffect {
  kind: 'hazard';
  path: string;
  hazard: Hazard;
  /** Pathspecs, from the worktree's root, of the files whose uncommitted changes it throws away. */
  discards?: string[];
}

export type FileEffect = WriteEffect | DeleteEffect | MoveEffect;

export const isFileEffect = (effect: Effect): effect is FileEffect => ['write', 'delete', 'move'].includes(effect.kind);
