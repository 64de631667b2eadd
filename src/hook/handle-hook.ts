import { type DeferWork, dispatch } from '../engine/dispatch.ts';
import type { HookEvent } from '../engine/event.ts';
import { formatVerdict } from '../engine/format-verdict.ts';
import type { GateDefinition } from '../engine/gate.ts';
import { Grants } from '../project/store/grants.ts';
import { explainStoreError } from '../project/store/store-errors.ts';
import { type ResidentState, Workspace } from '../project/workspace.ts';
import { type Caller, NeedsCallerProcess, strutDir } from '../shared/caller.ts';
import { formatProblem } from '../shared/problem.ts';
import { maskDetectedSecrets, maskSecrets } from '../shared/secrets/mask.ts';
import { putLaunchersOnPath } from './claude-code/agent-path.ts';
import { extractEventName, parseHookPayload } from './claude-code/payload.ts';
import { buildErrorReply, buildHookReply, EMPTY_REPLY, type HookReply } from './claude-code/reply.ts';
import { handleChatCommand } from './handle-chat-command.ts';

/** The client shows nobody why a change of settings was blocked, so the person is told at their next prompt. */
const CHECKS_SETTINGS = ['ConfigChange', 'UserPromptSubmit'];

/** The client shows the person a notice at these. */
const SHOWS_NOTICES = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'Stop'];
const LOOKS_AFTER_STORE = ['SessionStart', 'Stop'];

interface Warm extends ResidentState {
  later?: DeferWork;
  /** Takes what went wrong after earlier replies. */
  missed?(): string[];
}

/** The whole of a hook call: a function of the payload and the caller's environment. It throws only `NeedsOwnProcess`. */
export async function handleHook(
  payload: string,
  caller: Caller,
  modules: readonly GateDefinition[],
  shared?: Warm,
): Promise<HookReply> {
  const isOff = () => new Grants(strutDir(caller.env)).isOff;
  try {
    const event = parseHookPayload(payload, caller);
    if (!event) return EMPTY_REPLY;
    event.session &&= await maskDetectedSecrets(event.session);
    if (event.name === 'SessionStart') putLaunchersOnPath(caller.env);
    const within = { ...caller, cwd: event.cwd };
    const obeyed = await handleChatCommand(event, within);
    const judged = obeyed?.uninstalled || isOff() ? undefined : await judge(event, within, modules, shared);
    const told = (side: 'forModel' | 'forPerson') =>
      maskSecrets([obeyed?.[side], judged?.[side]].filter(Boolean).join('\n'));
    const decision = obeyed?.blocked ? 'deny' : (judged?.decision ?? 'pass');
    return buildHookReply(event, decision, await told('forModel'), await told('forPerson'));
  } catch (error) {
    if (error instanceof NeedsCallerProcess) throw error;
    const event = caller.env.STRUT_EVENT || extractEventName(payload);
    return isOff()
      ? EMPTY_REPLY
      : buildErrorReply(event, await maskSecrets(explainStoreError(error, strutDir(caller.env))));
  }
}

/** What the person should know of strut's own folder. */
async function storeNotices({ name }: HookEvent, workspace: Workspace, warm?: Warm): Promise<string[]> {
  const fault = LOOKS_AFTER_STORE.includes(name) && (await workspace.store.databaseError());
  const upkeep = LOOKS_AFTER_STORE.includes(name) && (await import('./retention/maintenance.ts'));
  return [
    ...(fault ? [`${fault} Until then, it cannot keep claims or check results.`] : []),
    // A folder that cannot be written is reported by the log.
    ...(upkeep ? await upkeep.startMaintenanceIfDue(workspace).catch(() => []) : []),
    ...((SHOWS_NOTICES.includes(name) && warm?.missed?.()) || []),
  ];
}

async function judge(event: HookEvent, caller: Caller, modules: readonly GateDefinition[], shared?: Warm) {
  const workspace = new Workspace(caller, shared);
  workspace.store.runs.callerKind = 'hook';
  try {
    if (caller.viaResident && !(await workspace.currentProject()).policy.resident.enabled)
      throw new NeedsCallerProcess();
    const unsafe = CHECKS_SETTINGS.includes(event.name)
      ? (await import('./claude-code/config-change.ts')).findUnsafeSettings(event, caller.env)
      : [];
    const { verdict, runAfterHooks: settle } = await dispatch({ ...event, unsafeSettings: unsafe }, workspace, modules);
    const notices = [
      ...unsafe.map((problem) => `[self-protect] ${formatProblem(problem)}`),
      ...(await settle(shared?.later)),
      ...(await storeNotices(event, workspace, shared)),
    ];
    return {
      decision: verdict.decision,
      forModel: formatVerdict(verdict, event),
      forPerson: [...new Set(notices)].join('\n'),
    };
  } finally {
    if (!shared) workspace.store.close();
  }
}
