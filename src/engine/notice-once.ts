import type { Project } from '../project/project.ts';
import { SessionNotes } from '../project/store/session-notes.ts';
import type { HookEvent } from './event.ts';

/** On these, both the person and the model hear what a hook says. */
const HEARD = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse'];

/** True once in a session for each key of a topic, at an event where a notice is seen. */
export function shouldShowNoticeOnce({ store }: Project, event: HookEvent, topic: string, key: string): boolean {
  if (!HEARD.includes(event.name)) return false;
  const notes = new SessionNotes<true>(store.dir, 'memory', `${event.session}-${topic}`);
  try {
    if (event.name === 'SessionStart') notes.clear();
    if (notes.read(key)) return false;
    notes.add(key, true);
  } catch {
    // Then it is said again.
  }
  return true;
}
