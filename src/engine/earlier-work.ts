// What was uncommitted when a session began. The session did not make it, so it is not the session's to undo.
import type { Project } from '../project/project.ts';
import { pathsIn } from '../repo/head-moves.ts';
import { SessionNotes } from '../store/session-notes.ts';

const notesOf = ({ workspace }: Project, session: string) =>
  new SessionNotes<string[]>(workspace.store.dir, 'memory', session);

export async function noteEarlierWork(project: Project, session = ''): Promise<void> {
  const paths = pathsIn((await project.checkout?.worktree.status()) ?? []);
  if (paths.length) notesOf(project, session).add(`uncommitted ${project.root}`, paths);
}

/** Paths from the project root. */
export const earlierWork = (project: Project, session = ''): string[] =>
  notesOf(project, session).read(`uncommitted ${project.root}`) ?? [];

/** The files that still hold changes, of those that did when the session or the run began. */
export async function personsWork(project: Project, session?: string): Promise<string[]> {
  const { checkout } = project;
  const earlier = new Set([...earlierWork(project, session), ...((await checkout?.excluded()) ?? [])]);
  return checkout && earlier.size ? pathsIn(await checkout.worktree.status()).filter((path) => earlier.has(path)) : [];
}
