import type { ToolAction } from '../effects/tool-action.ts';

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

/** A settings file of the client that would leave a new session without strut. */
export interface SettingsFault {
  kind: 'hooks disabled' | 'plugin disabled' | 'hooks missing';
  file: string;
}

/** An event, in the same form whichever client or command it came from. */
export interface HookEvent {
  name: EventName;
  /**
   * Who sent it, if not Claude Code. With `ci` the commits already exist, and strut's records are not available.
   * With `workflow`, a step's own action is about to run the command.
   */
  sender?: 'cursor' | 'git' | 'ci' | 'workflow';
  /** The same when one event reaches both the resident and the cold hook. */
  deliveryId?: string;
  session?: string;
  cwd: string;
  /** The subagent's type, when one made the call. */
  agent?: string;
  /** The client is set to ask nobody, so a call that ran does not show that a person allowed it. */
  skipsPrompts?: boolean;
  /** SessionStart: `startup`, `resume`, `clear` or `compact`. */
  startSource?: string;
  /** SessionEnd: the tab stays open under a new session id, as after `/clear`. */
  continuesAsNewSession?: boolean;
  /** UserPromptSubmit. `fromPerson`: typed in an interactive session. `automatic`: made by the client itself. */
  prompt?: { text: string; fromPerson: boolean; automatic?: boolean };
  /** Stop and SubagentStop. `again` means that a hook has already blocked this stop once. */
  stop?: {
    again: boolean;
    lastMessage?: string;
    /** What still runs, and will wake the agent when it ends. */
    background?: { agents: number; commands: string[] };
  };
  /** Reads the client's settings files. Only on ConfigChange and UserPromptSubmit. */
  findSettingsFaults?(): Promise<SettingsFault[]>;
  /** PreToolUse: this is no real call, but the post-check's dry run of what a program has changed. */
  unseen?: boolean;
  /**
   * `queuedPrompt` is text that the tool hands to a session later, as its prompt. `exitedWithZero`, on PostToolUse, says
   * that a command ran to its end and succeeded, and `output` is the tool's result.
   */
  tool?: {
    name: string;
    callId?: string;
    actions: ToolAction[];
    queuedPrompt?: string;
    exitedWithZero?: boolean;
    output?: Record<string, unknown>;
  };
}
