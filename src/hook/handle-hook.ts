import type { DeferWork } from '../engine/after-hooks.ts';
import type { HookEvent } from '../engine/event.ts';
import { formatVerdict } from '../engine/format-verdict.ts';
import type { GateDefinition } from '../engine/gate.ts';
import { handleEvent } from '../engine/handle-event.ts';
import { Grants } from '../project/store/grants.ts';
import { explainStoreError } from '../project/store/store-errors.ts';
import type { ResidentState } from '../project/workspace.ts';
import { Workspace } from '../project/workspace.ts';
import type { Caller, Env, RunBash } from '../shared/caller.ts';
import { NeedsCallerProcess, strutDir } from '../shared/caller.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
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
const MASK_REQUEST = '{"request":"mask"';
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
    if (payload.startsWith(MASK_REQUEST))
      return await (await import('./mask-request.ts')).answerMaskRequest(JSON.parse(payload), caller, resident);
    const { client, event } = readPayload(payload, caller);
    if (!event) return EMPTY_REPLY;
    event.session &&= await maskDetectedSecrets(event.session);
    if (event.name === 'SessionStart') client.prepareSession(env);
    const inFolder = { ...caller, cwd: event.cwd, runProjectCode: unlessSandboxed(env, event.cwd) };
    const sandbox = mayRunStrut(event) ? await import('./sandbox/start-server.ts') : undefined;
    // Before the gates, because it may hand the call back to the hook's own process.
    const serverPlan = await sandbox?.planServer(event, inFolder);
    const chat = await handleChatCommand(event, inFolder, client);
    const gates = chat?.uninstalled || isOff() ? undefined : await evaluateEvent(event, inFolder, builtIn, resident);
    if (serverPlan && gates?.decision !== 'deny') await sandbox?.startServer(serverPlan, env);
    const combined = (side: 'forModel' | 'forPerson') =>
      maskSecrets([chat?.[side], gates?.[side]].filter(Boolean).join('\n'));
    const [forModel, forPerson] = [await combined('forModel'), await combined('forPerson')];
    if (!forModel && !forPerson && !gates?.output) return EMPTY_REPLY;
    const decision = chat?.blocked ? 'deny' : (gates?.decision ?? 'pass');
    const fields = client.writeReply(event.name, { decision, forModel, forPerson, output: gates?.output });
    return { ...EMPTY_REPLY, stdout: `${JSON.stringify(fields)}\n` };
  } catch (error) {
    if (error instanceof NeedsCallerProcess) throw error;
    if (isOff()) return EMPTY_REPLY;
    const name = env.STRUT_EVENT || findEventName(payload);
    const cause = await maskSecrets(explainStoreError(error, strutDir(env)));
    return buildErrorReply(name && normalizeEventName(name), cause);
  }
}

/** A quick test, so that other calls do not pay for reading the client's settings. */
const mayRunStrut = ({ name, tool, sender }: HookEvent): boolean =>
  name === 'PreToolUse' &&
  !sender &&
  Boolean(tool?.actions.some((it) => it.type === 'shell' && it.command.includes('strut')));

/** Hooks run outside the client's sandbox. While that is on, they start none of the project's code, such as its formatter. */
const unlessSandboxed =
  (env: Env, cwd: string): RunBash =>
  async (line, options) => {
    const { isSandboxOn } = await import('./sandbox/enabled.ts');
    if (isSandboxOn(env[CLIENT_ENV.projectDir] ?? cwd, env))
      return { exitCode: null, cutShort: "may run only in Claude Code's sandbox, and a hook is outside it" };
    return (await import('../workflow/checks/spawn-bash.ts')).spawnBash(line, options);
  };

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
    return {
      decision: verdict.decision,
      forModel: formatVerdict(verdict, event, effects),
      forPerson,
      output: verdict.output,
    };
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
