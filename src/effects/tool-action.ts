import type { GitEffect } from './git-effect.ts';

export interface Replacement {
  old: string;
  new: string;
  all?: boolean;
}

/** What a tool was asked to do, with paths as the agent typed them. */
export type ToolAction =
  | { type: 'read'; path: string }
  | { type: 'write'; path: string; content?: string }
  | { type: 'append'; path: string; text: string }
  | { type: 'edit'; path: string; replacements: Replacement[] }
  | { type: 'delete'; path: string }
  | { type: 'move'; from: string; to: string }
  | { type: 'copy'; from: string; to: string }
  | { type: 'remove-worktree'; path: string; withCommits: boolean }
  | { type: 'shell'; dialect: 'bash' | 'powershell'; command: string }
  /** From a git hook, which reports the effect directly. `command` is only for the log. */
  | { type: 'git'; command: string; effect: GitEffect };
