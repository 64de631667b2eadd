import { MAX_PATH } from '../../effects/paths.ts';
import { EVENT_NAMES, type EventName, type HookEvent } from '../../engine/event.ts';
import type { Caller, Env } from '../../shared/caller.ts';
import { BadInput } from '../../shared/errors.ts';
import { absoluteFrom } from '../../shared/files.ts';
import { asJsonFields, type JsonFields, stringField } from '../json-fields.ts';
import { extractQueuedPrompt, parseToolActions } from './tool-actions.ts';

const MAX_PARTS = 5000;

function stop(payload: JsonFields) {
  const tasks = [payload.background_tasks ?? []].flat().map(asJsonFields);
  const running = tasks.filter(({ status }) => status === 'running' || status === 'pending');
  const background = {
    agents: running.filter(({ type }) => type === 'subagent').length,
    commands: running.flatMap((task) => stringField(task, 'command') ?? []),
  };
  const lastMessage = stringField(payload, 'last_assistant_message');
  return { stop: { again: payload.stop_hook_active === true, lastMessage, background } };
}

function prompt(payload: JsonFields, env: Env) {
  const headless = env.CLAUDE_CODE_SESSION_ATTENDED === '0' || env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk');
  const fromPerson = (payload.source ?? 'user') === 'user' && !headless && !payload.agent_id;
  const text = stringField(payload, 'prompt') ?? '';
  const isFromUserOrSdk = ['user', 'sdk'].includes(stringField(payload, 'source') ?? 'user') && !payload.agent_id;
  return { prompt: { text, fromPerson, automatic: !isFromUserOrSdk || text.startsWith('<task-notification>') } };
}

const DETAILS: Partial<Record<EventName, (payload: JsonFields, env: Env) => Partial<HookEvent>>> = {
  SessionStart: (payload) => ({ startSource: stringField(payload, 'source') }),
  SessionEnd: ({ reason }) => ({ continuesAsNewSession: reason === 'clear' || reason === 'resume' }),
  UserPromptSubmit: prompt,
  Stop: stop,
  SubagentStop: stop,
};

export function readEvent(payload: JsonFields, { cwd, env }: Caller): HookEvent | undefined {
  const given = stringField(payload, 'hook_event_name');
  if (!given) throw new BadInput('The hook payload has no hook_event_name.');
  const name = EVENT_NAMES.find((known) => known === given);
  if (!name) return undefined;

  const tool = stringField(payload, 'tool_name');
  if (name === 'PreToolUse' && !tool) throw new BadInput('The hook payload has no tool_name.');
  const folder = absoluteFrom(cwd, assertUsable(stringField(payload, 'cwd') || cwd));
  const findSettingsFaults = async () =>
    (await import('./config-change.ts')).findSettingsFaults(stringField(payload, 'file_path'), folder, env);
  return {
    name,
    ...((name === 'ConfigChange' || name === 'UserPromptSubmit') && { findSettingsFaults }),
    deliveryId: env.STRUT_CALL,
    session: stringField(payload, 'session_id'),
    cwd: folder,
    agent: stringField(payload, 'agent_type'),
    ...(['bypassPermissions', 'dontAsk'].includes(String(payload.permission_mode)) && { skipsPrompts: true }),
    ...DETAILS[name]?.(payload, env),
    tool: tool ? toolCall(tool, payload) : undefined,
  };
}

function toolCall(name: string, payload: JsonFields): HookEvent['tool'] {
  const input = asJsonFields(payload.tool_input);
  const callId = stringField(payload, 'tool_use_id');
  const actions = parseToolActions(name, input);
  const parts = actions.reduce((sum, action) => sum + (action.type === 'edit' ? action.replacements.length : 1), 0);
  if (parts > MAX_PARTS)
    throw new BadInput('The call is over the limit of 5,000 files or edits. Make it in smaller parts.');
  for (const action of actions) {
    if ('command' in action) assertUsable(action.command, Number.POSITIVE_INFINITY);
    else for (const path of 'path' in action ? [action.path] : [action.from, action.to]) assertUsable(path);
  }
  return { name, callId, actions, queuedPrompt: extractQueuedPrompt(name, input), ...outcome(input, payload) };
}

/** The client also reports success for a command that is still running, and for the exit code 1 of a search. */
function outcome(input: JsonFields, { hook_event_name, tool_response }: JsonFields) {
  if (hook_event_name !== 'PostToolUse') return {};
  const { interrupted, backgroundTaskId, timedOutAfterMs, returnCodeInterpretation } = asJsonFields(tool_response);
  const doubts = [input.run_in_background, interrupted, backgroundTaskId, timedOutAfterMs, returnCodeInterpretation];
  return { exitedWithZero: !doubts.some(Boolean), output: asJsonFields(tool_response) };
}

/** A shell drops a NUL and a system call stops at one, so what is checked would not be what runs. */
function assertUsable(text: string, maxLength = MAX_PATH): string {
  if (text.includes('\0')) throw new BadInput('The hook payload has a NUL in a path or command. Leave it out.');
  if (text.length > maxLength) throw new BadInput('The hook payload has a path over the limit of 4,096 characters.');
  return text;
}

/** The event's name, from a payload that may be too broken or too large to parse. */
export const findEventName = (text: string): string | undefined => /"hook_event_name"\s*:\s*"(\w+)"/.exec(text)?.[1];
