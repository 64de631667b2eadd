import type { EventName, HookEvent } from '../../engine/event.ts';
import type { Verdict } from '../../engine/gate.ts';
import { cursorReplyFields } from '../cursor.ts';

export interface HookReply {
  code: 0 | 1 | 2;
  stdout: string;
  stderr: string;
}

export const EMPTY_REPLY: HookReply = { code: 0, stdout: '', stderr: '' };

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

/** `text` is for the model, and `notice` for the person. */
export function buildHookReply(
  { name, sender }: HookEvent,
  decision: Verdict['decision'],
  text: string,
  notice: string,
): HookReply {
  if (!text && !notice) return EMPTY_REPLY;
  const fields = {
    ...decisionFields(name, decision, text),
    ...(sender === 'cursor' && cursorReplyFields(name, decision, text)),
    ...(notice && { systemMessage: notice }),
  };
  return { ...EMPTY_REPLY, stdout: `${JSON.stringify(fields)}\n` };
}

/** Exit 2 stops a tool call. On other events it would trap the session or swallow the person's prompt. */
export const buildErrorReply = (event: string | undefined, cause: string): HookReply => ({
  code: event === undefined || event === 'PreToolUse' ? 2 : 1,
  stdout: '',
  stderr: `[strut] ${cause}\n`,
});
