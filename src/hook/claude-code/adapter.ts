import type { EventName } from '../../engine/event.ts';
import type { Verdict } from '../../engine/gate.ts';
import type { Client } from '../client.ts';
import { putLaunchersOnPath } from './agent-path.ts';
import { readEvent } from './payload.ts';

const TAKES_CONTEXT: EventName[] = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
];

/** strut never sends "allow", which would skip the person's own permission prompt. */
function decisionFields(hookEventName: EventName, decision: Verdict['decision'], text: string): object {
  if (!text) return {};
  const stops = decision === 'deny' || decision === 'ask';
  if (stops && hookEventName === 'PreToolUse') {
    return { hookSpecificOutput: { hookEventName, permissionDecision: decision, permissionDecisionReason: text } };
  }
  if (stops) return { decision: 'block', reason: text };
  if (TAKES_CONTEXT.includes(hookEventName)) return { hookSpecificOutput: { hookEventName, additionalContext: text } };
  return { systemMessage: text };
}

export const claudeCode: Client = {
  readEvent,
  writeReply: (event, { decision, forModel, forPerson }) => ({
    ...decisionFields(event, decision, forModel),
    ...(forPerson && { systemMessage: forPerson }),
  }),
  prepareSession: putLaunchersOnPath,
};
