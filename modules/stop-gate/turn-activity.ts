// What a session has done since the person last spoke.

import { join } from 'node:path';
import type { FileChange } from '../../src/effects/timeline/changes.ts';
import type { Project, ProjectFinder } from '../../src/project/project.ts';
import { branchChangesBehaviour } from '../../src/project/repo/behaviour/branch-behaviour.ts';
import { natureOf } from '../../src/project/repo/behaviour/harmless-change.ts';
import { workingStatePath } from '../../src/project/repo/docs-change.ts';
import { lstatFile, TOOL_ARTIFACT_PATTERN } from '../../src/project/repo/file-state.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';
import { readText } from '../../src/shared/files.ts';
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
  /** For `edited`: the source file before the turn's first edit. */
  before?: { text: string; mtime: number };
}

/** Past these, or if it holds a secret, a file's text is not kept, and the branch as a whole says whether behaviour changed. */
const MAX_KEPT_FILES = 100;
const MAX_KEPT_BYTES = 256 << 10;

const holdsSecret = async (text: string, path: string) =>
  (await (await import('../../src/shared/secrets/scan.ts')).findSecrets(text, path)).length > 0;

const editName = (root: string, path: string) => `edited ${root} ${path}`;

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

  /** Notes on the files that the turn edits for the first time. It reads them, so it must run before the call does. */
  async describeEdits(project: Project, files: FileChange[]): Promise<Note[]> {
    const { root } = project;
    const notes: Note[] = [];
    for (const file of files) {
      const { path } = file;
      if ((file.class !== 'source' && !isLockFile(project, path)) || this.#notes.read(editName(root, path))) continue;
      const { size = 0, mtimeMs: mtime = 0 } = lstatFile(root, path) ?? {};
      const isKept = file.class === 'source' && files.length <= MAX_KEPT_FILES && size <= MAX_KEPT_BYTES;
      notes.push({ root, deed: 'edited', path, before: isKept ? { text: await file.before(), mtime } : undefined });
    }
    return notes;
  }

  async recordEdits(notes: Note[]): Promise<void> {
    for (const { before, path = '', ...note } of notes) {
      const isSafe = before && !(await holdsSecret(before.text, path));
      this.#notes.add(editName(note.root, path), { ...note, path, before: isSafe ? before : undefined });
    }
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
      const sources = new Map<string, string | undefined>();
      for (const path of written) if (project.classOf(path) === 'source') sources.set(path, undefined);
      for (const { path, before } of notes) {
        // A program may have changed the file before the first edit that strut saw.
        const isOriginal = before && (!ran || before.mtime < ran.at);
        if (path && !isLockFile(project, path)) sources.set(path, isOriginal ? before.text : undefined);
      }
      const changedSource = sources.size > 0;
      const reasonToCheck = lazy(async () => {
        if (await changesBehaviour(project, sources, noteOf('committed') !== undefined))
          return { changed: 'Source', isSource: true };
        return lockFile ? { changed: lockFile, isSource: false } : undefined;
      });
      const workflow = () => loadActiveRun(project);
      found.push({ project, changedSource, reasonToCheck, checks: new Checks(project), workflow });
    }
    return found;
  }
}

/** `sources` has each file that the turn wrote, with its earlier text if that is known. */
async function changesBehaviour(
  { root, checkout }: Project,
  sources: Map<string, string | undefined>,
  hasCommitted: boolean,
): Promise<boolean> {
  for (const [path, before] of sources) {
    const nature = before === undefined ? undefined : await natureOf(path, before, readText(join(root, path)) ?? '');
    if (nature?.kind === 'none' || nature?.kind === 'logging') continue;
    // The turn may only have undone earlier work. But a commit on a protected branch leaves no difference from the base.
    return (nature && hasCommitted) || !checkout || branchChangesBehaviour(checkout);
  }
  return false;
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
