// Cursor runs the hooks in Claude Code's settings, but spells payloads and replies in its own way.

import { resolve } from 'node:path';
import type { EventName } from '../engine/event.ts';
import type { Verdict } from '../engine/gate.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import { tryParseJson } from '../shared/json.ts';
import { claudeCode } from './claude-code/adapter.ts';
import type { Client } from './client.ts';
import { arrayField, asJsonFields, type JsonFields, stringField } from './json-fields.ts';

export const isFromCursor = (payload: JsonFields): boolean =>
  'cursor_version' in payload || 'workspace_roots' in payload;

/** Claude Code's name for one of Cursor's events. */
export const normalizeEventName = (name: string): string =>
  name === 'beforeSubmitPrompt' ? 'UserPromptSubmit' : name.replace(/^./, (first) => first.toUpperCase());

/** On Windows a root comes as the path of a URL, such as `/c:/work`. */
const nativePath = (path: string) => (process.platform === 'win32' ? path.replace(/^\/(?=[a-z]:)/i, '') : path);

/** An MCP tool's input may come as JSON in a string. */
const inputOf = ({ tool_input: input }: JsonFields): JsonFields =>
  asJsonFields(typeof input === 'string' ? tryParseJson(input) : input);

/** The payload as Claude Code would have sent it. `fallback` is the folder for a window that has none open. */
function normalizeCursorPayload(payload: JsonFields, fallback: string): JsonFields {
  const input = inputOf(payload);
  const tool = stringField(payload, 'tool_name');
  const shellFolders = tool === 'Shell' ? [input.working_directory, input.cwd] : [];
  const folders = [arrayField(payload, 'workspace_roots')[0], payload.cwd, ...shellFolders];
  const isEdit = tool === 'Write' && !stringField(input, 'content', 'contents') && (input.edits ?? input.new_string);
  return {
    ...payload,
    hook_event_name: normalizeEventName(stringField(payload, 'hook_event_name') ?? ''),
    session_id: payload.conversation_id || payload.session_id,
    cwd: resolve(fallback, ...folders.filter((folder) => typeof folder === 'string').map(nativePath)),
    tool_name: isEdit ? 'Edit' : tool?.replace(/^MCP:/, 'mcp__cursor__'),
    // Its Grep shows the lines that match, unless told otherwise.
    tool_input: tool === 'Grep' ? { output_mode: 'content', ...input } : input,
    // To block a stop is to send a new prompt, which would undo a person's Stop button.
    stop_hook_active: Number(payload.loop_count) > 0 || (payload.status ?? 'completed') !== 'completed',
  };
}

const CURSOR_TERMINAL_HINT = "In Cursor, the person gives strut's commands in their own terminal, not in the chat.";

/** What Cursor itself reads. It lets a call through on `ask`, so the caller makes that a refusal. */
function cursorReplyFields(event: EventName, decision: Verdict['decision'], text: string): object {
  if (!text) return {};
  if (event === 'Stop' || event === 'SubagentStop') return decision === 'deny' ? { followup_message: text } : {};
  if (decision !== 'deny' || event.startsWith('Post')) return { additional_context: text };
  if (event === 'UserPromptSubmit') return { continue: false, user_message: text };
  const reason = `${text}\n${CURSOR_TERMINAL_HINT}`;
  return { permission: 'deny', user_message: reason, agent_message: reason };
}

export const cursor: Client = {
  ...claudeCode,
  readEvent(payload, caller) {
    const fallback = caller.env[CLIENT_ENV.projectDir] || caller.cwd;
    const event = claudeCode.readEvent(normalizeCursorPayload(payload, fallback), caller);
    // Cursor sends a hook's follow-up as a prompt too, and does not say whose a prompt is.
    if (event?.prompt) event.prompt.fromPerson = false;
    return event && { ...event, sender: 'cursor' };
  },
  writeReply: (event, reply) => ({
    ...claudeCode.writeReply(event, reply),
    ...cursorReplyFields(event, reply.decision, reply.forModel),
  }),
  noChatCommands: CURSOR_TERMINAL_HINT,
};
