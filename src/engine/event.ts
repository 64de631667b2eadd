import type { Action } from '../effects/action.ts';

export const EVENT_NAMES = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'ConfigChange',
  'PreCompact',
  'Stop',
  'SubagentStop',
  'SessionEnd',
] as const;

export type EventName = (typeof EVENT_NAMES)[number];

/** A hook payload, free of the client's spelling. */
export interface HookEvent {
  name: EventName;
  session?: string;
  cwd: string;
  /** The subagent's type, when one made the call. */
  agent?: string;
  tool?: { name: string; callId?: string; actions: Action[] };
}
