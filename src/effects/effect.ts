/** What a tool call would do, whichever tool does it. Paths are absolute, with links resolved. */
export type Effect = Read | Write | Delete | Move | SwitchBranch;

export interface Read {
  kind: 'read';
  path: string;
}

export interface Write {
  kind: 'write';
  path: string;
  /** The whole file afterwards, where that can be known. */
  content?: string;
}

export interface Delete {
  kind: 'delete';
  path: string;
}

/** Within one project. A move between two is a delete in one and a write in the other. */
export interface Move {
  kind: 'move';
  path: string;
  from: string;
}

export interface SwitchBranch {
  kind: 'switch';
  /** A folder in the worktree that switches. */
  path: string;
  branch: string;
  /** The branch gets an upstream of its own name. */
  tracks?: boolean;
}

export type FileEffect = Write | Delete | Move;

export const isFileEffect = (effect: Effect): effect is FileEffect => ['write', 'delete', 'move'].includes(effect.kind);
