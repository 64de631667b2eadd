import type { ToolAction } from '../../effects/tool-action.ts';
import type { LoadedPolicy } from '../../project/policy/load.ts';
import { Project } from '../../project/project.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller } from '../../shared/caller.ts';

export const gitCommitToolAction = (path: string): ToolAction => ({
  type: 'git',
  command: 'git commit',
  effect: { kind: 'commit', path },
});

/** Makes the gates see the given worktree, in place of the one that they would find on disk. */
export class FixedWorktreeWorkspace extends Workspace {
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
