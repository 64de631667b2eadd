// What was uncommitted when a session began. The session did not make it, so it is not the session's to undo.
import type { Project } from '../../src/project/project.ts';
import { pathsOfChanges } from '../../src/project/repo/reflog.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';

const notesOf = ({ store }: Project, session: string) => new SessionNotes<string[]>(store.dir, 'memory', session);

export async function recordPreexistingChanges(project: Project, session = ''): Promise<void> {
  const paths = pathsOfChanges((await project.checkout?.worktree.status()) ?? []);
  if (paths.length) notesOf(project, session).add(`uncommitted ${project.root}`, paths);
}

/** Paths from the project root. */
export const readPreexistingChanges = (project: Project, session = ''): string[] =>
  notesOf(project, session).read(`uncommitted ${project.root}`) ?? [];

/** The files that still hold changes, of those that did when the session or the run began. */
export async function remainingPreexistingChanges(project: Project, session?: string): Promise<string[]> {
  const { checkout } = project;
  const earlier = new Set([...readPreexistingChanges(project, session), ...((await checkout?.excludedFiles()) ?? [])]);
  if (!checkout || !earlier.size) return [];
  return pathsOfChanges(await checkout.worktree.status()).filter((path) => earlier.has(path));
}
