// What a session has done since the person last spoke.
import { remember } from '../base/lazy.ts';
import { Checks } from '../checks/checks.ts';
import type { Project } from '../project/project.ts';
import type { Workspace } from '../project/workspace.ts';
import { workingStatePath } from '../repo/docs-change.ts';
import { BY_PRODUCT, entryAt } from '../repo/file-state.ts';
import { SessionNotes } from '../store/session-notes.ts';
import { type ActiveRun, activeRun } from '../workflow/active-run.ts';

/** `ran` is a program that may or may not have changed files. */
type Deed = 'ran' | 'worked' | 'changed-source';

export interface Work {
  project: Project;
  changedSource: boolean;
  checks: Checks;
  workflow(): Promise<ActiveRun | undefined>;
}

export class Turn {
  readonly #notes: SessionNotes<{ root: string; deed: Deed }>;

  constructor(
    private readonly workspace: Workspace,
    session = '',
  ) {
    this.#notes = new SessionNotes(workspace.store.dir, 'turns', session);
  }

  note({ root }: Project, deed: Deed): void {
    this.#notes.add(`${deed} ${root}`, { root, deed });
  }

  end(): void {
    this.#notes.clear();
  }

  /** Each project where the session did more than look. */
  async work(): Promise<Work[]> {
    const byRoot = new Map<string, Map<Deed, number>>();
    for (const { note, at } of this.#notes.all()) remember(byRoot, note.root, () => new Map()).set(note.deed, at);
    const found: Work[] = [];
    for (const [root, deeds] of byRoot) {
      const project = await this.workspace.projectAt(root);
      // A worktree may have been removed since.
      if (project.root !== root) continue;
      const written = await writtenSince(project, deeds.get('ran'));
      const changedSource = deeds.has('changed-source') || written.some((path) => project.classOf(path) === 'source');
      if (!changedSource && !deeds.has('worked') && written.length === 0) continue;
      found.push({ project, changedSource, checks: new Checks(project), workflow: () => activeRun(project) });
    }
    return found;
  }
}

async function writtenSince({ root, checkout }: Project, time: number | undefined): Promise<string[]> {
  if (time === undefined || !checkout) return [];
  const paths = (await checkout.worktree.status()).map(({ path }) => path);
  const own = workingStatePath(root);
  return paths.filter((path) => path !== own && !BY_PRODUCT.test(path) && (entryAt(root, path)?.mtimeMs ?? 0) >= time);
}
