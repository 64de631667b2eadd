// What a session has done since the person last spoke.

import type { Project, ProjectFinder } from '../../src/project/project.ts';
import { workingStatePath } from '../../src/project/repo/docs-change.ts';
import { lstatFile, TOOL_ARTIFACT_PATTERN } from '../../src/project/repo/file-state.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';
import { getOrCompute } from '../../src/shared/lazy.ts';
import { type ActiveRun, loadActiveRun } from '../../src/workflow/active-run.ts';
import { Checks } from '../../src/workflow/checks/checks.ts';

/** `ran` is a program that may or may not have changed files. */
type Activity = 'ran' | 'worked' | 'changed-source';

export interface ProjectActivity {
  project: Project;
  changedSource: boolean;
  checks: Checks;
  workflow(): Promise<ActiveRun | undefined>;
}

export class TurnActivity {
  readonly #notes: SessionNotes<{ root: string; deed: Activity }>;

  constructor(
    private readonly workspace: ProjectFinder,
    session = '',
  ) {
    this.#notes = new SessionNotes(workspace.store.dir, 'turns', session);
  }

  record({ root }: Project, deed: Activity): void {
    this.#notes.add(`${deed} ${root}`, { root, deed });
  }

  end(): void {
    this.#notes.clear();
  }

  /** Each project where the session did more than look. */
  async byProject(): Promise<ProjectActivity[]> {
    const byRoot = new Map<string, Map<Activity, number>>();
    for (const { note, at } of this.#notes.all()) getOrCompute(byRoot, note.root, () => new Map()).set(note.deed, at);
    const found: ProjectActivity[] = [];
    for (const [root, times] of byRoot) {
      const project = await this.workspace.projectAt(root);
      // A worktree may have been removed since.
      if (project.root !== root) continue;
      const written = await writtenSince(project, times.get('ran'));
      const changedSource = times.has('changed-source') || written.some((path) => project.classOf(path) === 'source');
      if (!changedSource && !times.has('worked') && written.length === 0) continue;
      found.push({ project, changedSource, checks: new Checks(project), workflow: () => loadActiveRun(project) });
    }
    return found;
  }
}

async function writtenSince({ root, checkout }: Project, time: number | undefined): Promise<string[]> {
  if (time === undefined || !checkout) return [];
  const paths = (await checkout.worktree.status()).map(({ path }) => path);
  const own = workingStatePath(root);
  return paths.filter(
    (path) => path !== own && !TOOL_ARTIFACT_PATTERN.test(path) && (lstatFile(root, path)?.mtimeMs ?? 0) >= time,
  );
}
