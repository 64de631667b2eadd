import { MODULES_FOLDER } from '../../project/policy/module-folder.ts';
import { readTrustContent } from '../../project/policy/trust-content.ts';
import { SessionNotes } from '../../project/store/session-notes.ts';
import { sample, terminalSafe } from '../../shared/text.ts';
import type { GateContext } from '../context.ts';
import type { Gate } from './project-gates.ts';

/** On these, both the person and the model hear what a hook says. */
const HEARD = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse'];

/** Says that a project's modules are not running: once in a session for each content. */
export function untrustedModulesNotice({ event, project }: GateContext, gates: readonly Gate[]): string | undefined {
  const ids = gates.flatMap(({ id, custom: own }) => (own?.untrusted ? terminalSafe(id) : []));
  if (!ids.length || !HEARD.includes(event.name)) return undefined;
  const notes = new SessionNotes<true>(project.store.dir, 'memory', `${event.session}-modules`);
  const key = project.root + readTrustContent(project.root).digest;
  try {
    if (event.name === 'SessionStart') notes.clear();
    if (notes.read(key)) return undefined;
    notes.add(key, true);
  } catch {
    // Then it is said again.
  }
  return `[strut] The modules in ${project.root}/${MODULES_FOLDER} (${sample(ids)}) are skipped, because no person has trusted them and the policy as they are now. Next: the person reads them, and types \`strut trust\``;
}
