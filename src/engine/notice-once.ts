import type { Project } from '../project/project.ts';
import { SessionNotes } from '../project/store/session-notes.ts';
import type { HookEvent } from './event.ts';

/** On these events, a hook's message reaches both the person and the model. */
const EVENTS_WITH_NOTICES = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse'];

/** True once in a session for each key of a topic, at an event where a notice is seen. */
export function shouldShowNoticeOnce({ store }: Project, event: HookEvent, topic: string, key: string): boolean {
  if (!EVENTS_WITH_NOTICES.includes(event.name)) return false;
  const notes = new SessionNotes<true>(store.dir, 'memory', `${event.session}-${topic}`);
  try {
    if (event.name === 'SessionStart') notes.clear();
    if (notes.read(key)) return false;
    notes.add(key, true);
  } catch {
    // If the note cannot be kept, the notice is shown again.
  }
  return true;
}
