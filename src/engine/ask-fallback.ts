// Only Claude Code can put a call to the person. Elsewhere, what would ask them is refused.
import { type Env, isAgent } from '../shared/caller.ts';
import type { HookEvent } from './event.ts';
import type { GateFinding } from './gate.ts';

/** Under an agent, Claude Code has asked by the time that git runs its hook. */
export const cannotPromptUser = ({ sender }: HookEvent, env: Env): boolean =>
  sender === 'cursor' || (sender === 'git' && !isAgent(env));

export function convertAskToDeny(finding: GateFinding): GateFinding {
  if (!finding.ask || finding.mode !== 'block') return finding;
  const allow = `strut cannot ask here, so the person allows it with \`strut waive ${finding.gate} --for 5m --reason WHY\``;
  return { ...finding, ask: false, next: `${finding.next.replace(/\.$/, '')}. ${allow}` };
}
