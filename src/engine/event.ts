import type { ToolAction } from '../effects/tool-action.ts';
import type { Problem } from '../shared/problem.ts';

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
  /** Who sent it, if not Claude Code. With `ci` the commits are made, and none of strut's records are at hand. */
  sender?: 'cursor' | 'git' | 'ci';
  /** The same when one event reaches both the resident and the cold hook. */
  deliveryId?: string;
  session?: string;
  cwd: string;
  /** The subagent's type, when one made the call. */
  agent?: string;
  /** SessionStart: `startup`, `resume`, `clear` or `compact`. */
  startSource?: string;
  /** SessionEnd: the tab stays open under a new session id, as after `/clear`. */
  continuesAsNewSession?: boolean;
  /** UserPromptSubmit. Only a prompt that a person typed in an attended session is `fromPerson`. One that the client made up itself is `automatic`. */
  prompt?: { text: string; fromPerson: boolean; automatic?: boolean };
  /** Stop and SubagentStop. `again` means that a hook has already blocked this stop once. */
  stop?: { again: boolean; lastMessage?: string };
  /** ConfigChange: the settings file that changed. */
  configFile?: string;
  /** ConfigChange and UserPromptSubmit: the settings that would leave the session without strut. */
  unsafeSettings?: Problem[];
  /** PreToolUse: no call, but what a program was found to have changed. */
  unseen?: boolean;
  /** `queuedPrompt` is text that the tool hands to a session later, as its prompt. */
  tool?: { name: string; callId?: string; actions: ToolAction[]; queuedPrompt?: string };
}
