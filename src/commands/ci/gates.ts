import type { ToolAction } from '../../effects/tool-action.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import type { LoadedPolicy } from '../../project/policy/load.ts';
import { Project } from '../../project/project.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { Workspace } from '../../project/workspace.ts';
import type { Caller } from '../../shared/caller.ts';

/** The others judge a session: its claims, its workflow, its commands. */
const DIFF_GATES = ['secret-scan', 'branch', 'spec-gate', 'test-first', 'file-contracts', 'docs'];

export const selectDiffGates = (modules: readonly GateDefinition[], ...more: string[]): GateDefinition[] =>
  modules.filter(({ id }) => [...DIFF_GATES, ...more].includes(id));

export const gitCommitToolAction = (path: string): ToolAction => ({
  type: 'git',
  command: 'git commit',
  effect: { kind: 'commit', path },
});

/** Has the gates look at one given view of a repository, in place of the one that they would find on disk. */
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
