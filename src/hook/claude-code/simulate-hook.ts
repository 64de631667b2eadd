// The client's side of a hook call, for trying an install without the client.

import { join } from 'node:path';
import type { EventName } from '../../engine/event.ts';
import { type Caller, claudeDir, type Env } from '../../shared/caller.ts';
import { tryReadJson } from '../../shared/json.ts';
import { failureCause, runProcessSync } from '../../shared/processes.ts';
import { arrayField, asJsonFields, stringField } from '../json-fields.ts';

const SHELL = process.platform === 'win32' ? 'bash' : '/bin/sh';
const TIMEOUT_SECONDS = 60;

export interface HookCall {
  event: EventName;
  fields: object;
}

export interface HookResult {
  outcome: 'passed' | 'told' | 'refused' | 'failed';
  text: string;
}

const toolCall = (tool_name: string, tool_input: object): HookCall => ({
  event: 'PreToolUse',
  fields: { tool_name, tool_input },
});

export const bashCall = (command: string): HookCall => toolCall('Bash', { command });

export const writeCall = (file_path: string, content: string): HookCall => toolCall('Write', { file_path, content });

export const stopCall = (last_assistant_message: string): HookCall => ({
  event: 'Stop',
  fields: { last_assistant_message },
});

/** strut refuses this before any gate or the log sees it. */
export const CALL_WITHOUT_TOOL_NAME: HookCall = { event: 'PreToolUse', fields: {} };

export function parseHookOutput(stdout: string): HookResult {
  if (!stdout.trim()) return { outcome: 'passed', text: '' };
  const { hookSpecificOutput: specific = {}, reason, systemMessage = '' } = JSON.parse(stdout);
  const refusal = specific.permissionDecisionReason ?? reason;
  if (refusal) return { outcome: 'refused', text: refusal };
  return { outcome: 'told', text: specific.additionalContext ?? systemMessage };
}

/** The payload that the client would send for a call. `agent` is the type of the subagent that makes it. */
export const hookPayload = ({ event, fields }: HookCall, session: string, cwd: string, agent?: string): string =>
  `${JSON.stringify({ hook_event_name: event, session_id: session, cwd, agent_type: agent, ...fields })}\n`;

/** Runs an entry's command as the client does. */
export function runHookCommand(command: string, call: HookCall, { cwd, env }: Caller): HookResult {
  const input = hookPayload(call, 'strut-doctor', cwd);
  const options = { cwd, env: { ...env, CLAUDECODE: '1' }, input, seconds: TIMEOUT_SECONDS };
  const result = runProcessSync(SHELL, ['-c', command], options);
  if (result.exitCode === 0) return parseHookOutput(result.stdout);
  return { outcome: result.exitCode === 2 ? 'refused' : 'failed', text: failureCause(result) };
}

/** The folders that the client has installed the strut plugin in. */
export function pluginRoots(env: Env): string[] {
  const plugins = asJsonFields(tryReadJson(join(claudeDir(env), 'plugins', 'installed_plugins.json'))?.plugins);
  return Object.keys(plugins)
    .filter((id) => id.startsWith('strut@'))
    .flatMap((id) => arrayField(plugins, id).flatMap((entry) => stringField(asJsonFields(entry), 'installPath') ?? []));
}
