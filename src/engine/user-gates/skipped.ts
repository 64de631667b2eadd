import { inert, sample } from '../../base/text.ts';
import { projectContent } from '../../policy/content.ts';
import { MODULES_FOLDER } from '../../policy/module-folder.ts';
import { SessionNotes } from '../../store/session-notes.ts';
import type { Facts } from '../context.ts';
import type { Gate } from './gates.ts';

/** On these, both the person and the model hear what a hook says. */
const HEARD = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse'];

/** Says that a project's modules are not running: once in a session for each content. */
export function skippedNotice({ event, project }: Facts, gates: readonly Gate[]): string | undefined {
  const ids = gates.flatMap(({ id, own }) => (own?.untrusted ? inert(id) : []));
  if (!ids.length || !HEARD.includes(event.name)) return undefined;
  const notes = new SessionNotes<true>(project.workspace.store.dir, 'memory', `${event.session}-modules`);
  const key = project.root + projectContent(project.root).digest;
  try {
    if (event.name === 'SessionStart') notes.clear();
    if (notes.read(key)) return undefined;
    notes.add(key, true);
  } catch {
    // Then it is said again.
  }
  return `[strut] The modules in ${project.root}/${MODULES_FOLDER} (${sample(ids)}) are skipped, because no person has trusted them and the policy as they are now. Next: the person reads them, and types \`strut trust\``;
}
