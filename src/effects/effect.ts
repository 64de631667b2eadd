import type { GitEffect } from './git-effect.ts';

/** What a tool call would do, whichever tool does it. Paths are absolute, with links resolved. */
export type Effect = ReadEffect | WriteEffect | DeleteEffect | MoveEffect | RunEffect | HazardEffect | GitEffect;

export interface ReadEffect {
  kind: 'read';
  path: string;
  /** The content is not shown to the agent: it goes to another file, or only the program uses it. */
  unseen?: boolean;
  /** The call does not name this file, but a recursive search would print some of its lines. */
  searched?: boolean;
}

export interface WriteEffect {
  kind: 'write';
  path: string;
  /** The file's whole content after the write. Absent if it cannot be predicted. */
  content?: string;
  /** A formatter makes the write, so the code is expected to stay as it is. */
  reformats?: boolean;
  /** What the file held stays in it. */
  appends?: boolean;
}

export interface DeleteEffect {
  kind: 'delete';
  path: string;
  /** As with `rm -r`. The path may be a folder, or one that does not exist here. */
  recursive?: boolean;
}

/** A move within one project. A move between projects is a delete in one and a write in the other. */
export interface MoveEffect {
  kind: 'move';
  path: string;
  from: string;
}

/** One for each program in a command, including wrappers such as `sudo`. It precedes the program's other effects. */
export interface RunEffect {
  kind: 'run';
  /** The folder that it runs in. */
  path: string;
  /** The program as typed, then its arguments. A word may contain `UNKNOWN`. */
  argv: string[];
  /** The program without folders or `.exe`. */
  name: string;
  /** Its standard input, only for programs that read instructions from it, such as `claude`, `at` and `crontab`. */
  input?: string;
  /** It may change files in ways that strut cannot predict, so its effects may be incomplete. */
  opaque: boolean;
  /** It only starts another program, which has a `run` of its own. */
  wraps?: boolean;
  /** For strut's own commands: how many of the call's next effects happen only if it succeeds. */
  dependents?: number;
}

/** How a file differs from what git holds. */
export type FileState = 'edited' | 'untracked' | 'ignored';

/** Which hazardous command it is. `revision` is absent for HEAD, and where it cannot be known. */
export type Hazard =
  | { name: 'restore-files'; files: string[]; revision?: string; fromIndex?: boolean }
  | { name: 'empty-variable'; variable: string }
  | { name: 'hard-reset' | 'forced-switch'; revision?: string }
  | { name: 'forced-clean'; takes: FileState[] }
  | { name: 'forced-removal' | 'remove-worktree' | 'overwrite-worktree' | 'overwrite-submodules' }
  | { name: 'drop-stash' | 'force-push' | 'skip-hooks' | 'disable-hooks' };

/** A command of a kind that can destroy work, or that skips a safeguard. */
export interface HazardEffect {
  kind: 'hazard';
  path: string;
  hazard: Hazard;
  /** Pathspecs, from the worktree's root, of the files whose uncommitted changes it throws away. Absent if that cannot be known. */
  discards?: string[];
  /** It may also take commits off the branch. */
  dropsCommits?: boolean;
}

export type FileEffect = WriteEffect | DeleteEffect | MoveEffect;

export const isFileEffect = (effect: Effect): effect is FileEffect => ['write', 'delete', 'move'].includes(effect.kind);
