// What was uncommitted when a session began. The session did not make it, so it is not the session's to undo.
import type { Project } from '../../src/project/project.ts';
import { pathsOfChanges } from '../../src/project/repo/reflog.ts';
import { SessionNotes } from '../../src/project/store/session-notes.ts';
import { statOf } from '../../src/shared/files.ts';

const notesOf = <Note>({ store }: Project, session = '') => new SessionNotes<Note>(store.dir, 'memory', session);
const nameOf = ({ root }: Project) => `uncommitted ${root}`;

/** Records it once for each worktree: at the session's start, or at its first call there. */
export async function recordPreexistingChanges(project: Project, session?: string): Promise<void> {
  const notes = notesOf<string[]>(project, session);
  if (notes.has(nameOf(project))) return;
  notesOf<number>(project, session).add('started', Date.now());
  if (!project.checkout) return;
  notes.add(
    nameOf(project),
    isMadeInSession(project, session) ? [] : pathsOfChanges(await project.checkout.worktree.status()),
  );
}

function isMadeInSession(project: Project, session?: string): boolean {
  const made = statOf(project.checkout?.worktree.gitDir ?? project.root)?.birthtimeMs ?? 0;
  return made > (notesOf<number>(project, session).read('started') ?? Number.POSITIVE_INFINITY);
}

/** Tells whether an uncommitted file, by its path from the root, is such a one. With no record, each may be. */
export function preexistingMatcher(project: Project, session?: string): (path: string) => boolean {
  if (!project.checkout) return () => false;
  const recorded = notesOf<string[]>(project, session).read(nameOf(project));
  const [paths, isNew] = [new Set(recorded), isMadeInSession(project, session)];
  return (path) => (recorded ? paths.has(path) : !isNew);
}
