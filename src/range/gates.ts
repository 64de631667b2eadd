import type { Caller } from '../base/caller.ts';
import type { Action } from '../effects/action.ts';
import type { Module } from '../engine/api.ts';
import type { LoadedPolicy } from '../policy/load.ts';
import { Project } from '../project/project.ts';
import { Workspace } from '../project/workspace.ts';
import type { Worktree } from '../repo/worktree.ts';

/** The others judge a session: its claims, its workflow, its commands. */
const DIFF_GATES = ['secret-scan', 'branch', 'spec-gate', 'test-first', 'file-contracts', 'docs'];

export const diffGates = (modules: readonly Module[], ...more: string[]): Module[] =>
  modules.filter(({ id }) => [...DIFF_GATES, ...more].includes(id));

export const commitIn = (path: string): Action => ({
  type: 'git',
  command: 'git commit',
  effect: { kind: 'commit', path },
});

/** Has the gates look at one given view of a repository, in place of the one that they would find on disk. */
export class ViewedWorkspace extends Workspace {
  readonly project: Project;

  constructor(
    caller: Caller,
    private readonly view: Worktree,
    loaded: LoadedPolicy,
  ) {
    super(caller);
    this.project = new Project(this, view.root, loaded, view);
  }

  override async projectAt(): Promise<Project> {
    return this.project;
  }

  override worktreeAt(): Worktree {
    return this.view;
  }
}
