// What a session has done since the person last spoke.

import type { FileChange } from '../../src/effects/timeline/changes.ts';
import type { Project, ProjectFinder } from '../../src/project/project.ts';
import { branchChangesBehaviour } from '../../src/project/repo/behaviour/branch-behaviour.ts';
import { workingStatePath } from '../../src/project/repo/docs-change.ts';
import { lstatFile, TOOL_ARTIFACT_PATTERN } from '../../src/project/repo/file-state.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';
import { getOrCompute, lazy } from '../../src/shared/lazy.ts';
import { type ActiveRun, loadActiveRun } from '../../src/workflow/active-run.ts';
import { Checks } from '../../src/workflow/checks/checks.ts';

/** `ran` is a program that may or may not have changed files. `edited` is a source file or a lock file. */
type Activity = 'ran' | 'worked' | 'committed' | 'edited';

interface Note {
  root: string;
  deed: Activity;
  /** For `ran`: HEAD at the time. */
  commit?: string;
  /** For `edited`. */
  path?: string;
}

const LOCK_FILE =
  /(^|\/)([\w.-]+\.lock(b|file)?|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.(work\.)?sum|packages\.lock\.json|pylock\.toml|Package\.resolved)$/;

const isLockFile = ({ classOf }: Project, path: string) => LOCK_FILE.test(path) && classOf(path) === 'other';

export interface ProjectActivity {
  project: Project;
  /** What the turn changed that could break a check. Undefined after a change with no behaviour. */
  reasonToCheck(): Promise<{ changed: string; isSource: boolean } | undefined>;
  changedSource: boolean;
  checks: Checks;
  workflow(): Promise<ActiveRun | undefined>;
}

export class TurnActivity {
  readonly #notes: SessionNotes<Note>;

  constructor(
    private readonly workspace: ProjectFinder,
    session = '',
  ) {
    this.#notes = new SessionNotes(workspace.store.dir, 'turns', session);
  }

  record({ root }: Project, deed: Activity, commit?: string): void {
    this.#notes.add(`${deed} ${root}`, { root, deed, commit });
  }

  async recordEdits(project: Project, files: FileChange[]): Promise<void> {
    const { root } = project;
    for (const { path } of files.filter((file) => file.class === 'source' || isLockFile(project, file.path)))
      this.#notes.add(`edited ${root} ${path}`, { root, deed: 'edited', path });
  }

  end(): void {
    this.#notes.clear();
  }

  /** Each project where the session did more than look. */
  async byProject(): Promise<ProjectActivity[]> {
    const byRoot = new Map<string, (Note & { at: number })[]>();
    for (const { note, at } of this.#notes.all()) getOrCompute(byRoot, note.root, () => []).push({ ...note, at });
    const found: ProjectActivity[] = [];
    for (const [root, notes] of byRoot) {
      const project = await this.workspace.projectAt(root);
      // A worktree may have been removed since.
      if (project.root !== root) continue;
      const noteOf = (deed: Activity) => notes.find((note) => note.deed === deed);
      const ran = noteOf('ran');
      const written = ran ? await writtenSince(project, ran.at, noteOf('committed') && ran.commit) : [];
      if (!noteOf('worked') && written.length === 0) continue;
      const edited = notes.flatMap(({ path }) => path ?? []);
      const lockFile = [...edited, ...written].find((path) => isLockFile(project, path));
      const changedSource =
        edited.some((path) => !isLockFile(project, path)) || written.some((path) => project.classOf(path) === 'source');
      const reasonToCheck = lazy(async () => {
        if (changedSource && (await branchChangesBehaviour(project.checkout)) !== false)
          return { changed: 'Source', isSource: true };
        return lockFile ? { changed: lockFile, isSource: false } : undefined;
      });
      const workflow = () => loadActiveRun(project);
      found.push({ project, changedSource, reasonToCheck, checks: new Checks(project), workflow });
    }
    return found;
  }
}

/** The uncommitted files that were written after `time`, and those committed since `commit` if that is given. */
export async function writtenSince({ root, checkout }: Project, time: number, commit?: string): Promise<string[]> {
  if (!checkout) return [];
  const { worktree } = checkout;
  const committed = commit ? await worktree.diff(commit, (await worktree.head()).commit) : [];
  const paths = new Set([...(await worktree.status()), ...committed].map(({ path }) => path));
  const own = workingStatePath(root);
  return [...paths].filter(
    (path) => path !== own && !TOOL_ARTIFACT_PATTERN.test(path) && (lstatFile(root, path)?.mtimeMs ?? 0) >= time,
  );
}
