import type { DeferWork } from '../engine/after-hooks.ts';
import type { HookEvent } from '../engine/event.ts';
import { formatVerdict } from '../engine/format-verdict.ts';
import type { GateDefinition } from '../engine/gate.ts';
import { handleEvent } from '../engine/handle-event.ts';
import { Grants } from '../project/store/grants.ts';
import { explainStoreError } from '../project/store/store-errors.ts';
import type { ResidentState } from '../project/workspace.ts';
import { Workspace } from '../project/workspace.ts';
import type { Caller } from '../shared/caller.ts';
import { NeedsCallerProcess, strutDir } from '../shared/caller.ts';
import { maskDetectedSecrets, maskSecrets } from '../shared/secrets/mask.ts';
import { findEventName } from './claude-code/payload.ts';
import type { HookReply } from './claude-code/reply.ts';
import { buildErrorReply, EMPTY_REPLY } from './claude-code/reply.ts';
import type { Reply } from './client.ts';
import { normalizeEventName } from './cursor.ts';
import { handleChatCommand } from './handle-chat-command.ts';
import { readPayload } from './read-payload.ts';

/** The client shows the person a notice on these events. */
const SHOWS_NOTICES = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'Stop'];
const MAINTENANCE_EVENTS = ['SessionStart', 'Stop'];

interface Resident extends ResidentState {
  later?: DeferWork;
  /** Takes the notices of work that was done after earlier replies. */
  missed?(): string[];
}

/** The whole of a hook call: a function of the payload and the caller's environment. It throws only `NeedsCallerProcess`. */
export async function handleHook(
  payload: string,
  caller: Caller,
  builtIn: readonly GateDefinition[],
  resident?: Resident,
): Promise<HookReply> {
  const { env } = caller;
  const isOff = () => new Grants(strutDir(env)).isOff;
  try {
    const { client, event } = readPayload(payload, caller);
    if (!event) return EMPTY_REPLY;
    event.session &&= await maskDetectedSecrets(event.session);
    if (event.name === 'SessionStart') client.prepareSession(env);
    const inFolder = { ...caller, cwd: event.cwd };
    const chat = await handleChatCommand(event, inFolder, client);
    const gates = chat?.uninstalled || isOff() ? undefined : await evaluateEvent(event, inFolder, builtIn, resident);
    const combined = (side: 'forModel' | 'forPerson') =>
      maskSecrets([chat?.[side], gates?.[side]].filter(Boolean).join('\n'));
    const [forModel, forPerson] = [await combined('forModel'), await combined('forPerson')];
    if (!forModel && !forPerson) return EMPTY_REPLY;
    const decision = chat?.blocked ? 'deny' : (gates?.decision ?? 'pass');
    const fields = client.writeReply(event.name, { decision, forModel, forPerson });
    return { ...EMPTY_REPLY, stdout: `${JSON.stringify(fields)}\n` };
  } catch (error) {
    if (error instanceof NeedsCallerProcess) throw error;
    if (isOff()) return EMPTY_REPLY;
    const name = env.STRUT_EVENT || findEventName(payload);
    const cause = await maskSecrets(explainStoreError(error, strutDir(env)));
    return buildErrorReply(name && normalizeEventName(name), cause);
  }
}

async function evaluateEvent(
  event: HookEvent,
  caller: Caller,
  builtIn: readonly GateDefinition[],
  resident?: Resident,
): Promise<Reply> {
  const workspace = new Workspace(caller, resident);
  workspace.store.runs.callerKind = 'hook';
  try {
    if (caller.viaResident && !(await workspace.currentProject()).policy.resident.enabled)
      throw new NeedsCallerProcess();
    const { verdict, effects, notices } = await handleEvent(event, workspace, builtIn, () => resident?.later);
    if (MAINTENANCE_EVENTS.includes(event.name)) notices.push(...(await maintainStore(workspace)));
    if (SHOWS_NOTICES.includes(event.name)) notices.push(...(resident?.missed?.() ?? []));
    const forPerson = [...new Set(notices)].join('\n');
    return { decision: verdict.decision, forModel: formatVerdict(verdict, event, effects), forPerson };
  } finally {
    if (!resident) workspace.store.close();
  }
}

/** Starts pruning if it is due. Resolves to what the person should know of strut's own folder. */
async function maintainStore(workspace: Workspace): Promise<string[]> {
  const error = await workspace.store.databaseError();
  const { startMaintenanceIfDue } = await import('./retention/maintenance.ts');
  // The audit log reports a folder that cannot be written.
  const notices = await startMaintenanceIfDue(workspace).catch(() => []);
  return error ? [`${error} Until then, it cannot keep claims or check results.`, ...notices] : notices;
}
