import { type Caller, NeedsOwnProcess, strutDir } from '../base/caller.ts';
import { describe } from '../base/problem.ts';
import type { Module } from '../engine/api.ts';
import { dispatch, type Later } from '../engine/dispatch.ts';
import type { HookEvent } from '../engine/event.ts';
import { explainVerdict } from '../engine/explain-verdict.ts';
import { type Shared, Workspace } from '../project/workspace.ts';
import { maskSecrets, withoutSecrets } from '../secrets/mask.ts';
import { Grants } from '../store/grants.ts';
import { causeOf } from '../store/unavailable.ts';
import { putLaunchersOnPath } from './agent-path.ts';
import { obeyPrompt } from './chat.ts';
import { eventNamedIn, readPayload } from './payload.ts';
import { failure, type Reply, replyTo, SILENCE } from './reply.ts';

/** The client shows nobody why a change of settings was blocked, so the person is told at their next prompt. */
const CHECKS_SETTINGS = ['ConfigChange', 'UserPromptSubmit'];

/** The client shows the person a notice at these. */
const SHOWS_NOTICES = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'Stop'];
const LOOKS_AFTER_STORE = ['SessionStart', 'Stop'];

interface Warm extends Shared {
  later?: Later;
  /** Takes what went wrong after earlier replies. */
  missed?(): string[];
}

/** The whole of a hook call: a function of the payload and the caller's environment. It throws only `NeedsOwnProcess`. */
export async function answerHook(
  payload: string,
  caller: Caller,
  modules: readonly Module[],
  shared?: Warm,
): Promise<Reply> {
  const isOff = () => new Grants(strutDir(caller.env)).isOff;
  try {
    const event = readPayload(payload, caller);
    if (!event) return SILENCE;
    event.session &&= await withoutSecrets(event.session);
    if (event.name === 'SessionStart') putLaunchersOnPath(caller.env);
    const within = { ...caller, cwd: event.cwd };
    const obeyed = await obeyPrompt(event, within);
    const judged = obeyed?.uninstalled || isOff() ? undefined : await judge(event, within, modules, shared);
    const told = (side: 'forModel' | 'forPerson') =>
      maskSecrets([obeyed?.[side], judged?.[side]].filter(Boolean).join('\n'));
    const decision = obeyed?.blocked ? 'deny' : (judged?.decision ?? 'pass');
    return replyTo(event, decision, await told('forModel'), await told('forPerson'));
  } catch (error) {
    if (error instanceof NeedsOwnProcess) throw error;
    const event = caller.env.STRUT_EVENT || eventNamedIn(payload);
    return isOff() ? SILENCE : failure(event, await maskSecrets(causeOf(error, strutDir(caller.env))));
  }
}

/** What the person should know of strut's own folder. */
async function storeNotices({ name }: HookEvent, workspace: Workspace, warm?: Warm): Promise<string[]> {
  const fault = LOOKS_AFTER_STORE.includes(name) && (await workspace.store.fault());
  const upkeep = LOOKS_AFTER_STORE.includes(name) && (await import('../retention/upkeep.ts'));
  return [
    ...(fault ? [`${fault} Until then, it cannot keep claims or check results.`] : []),
    // A folder that cannot be written is reported by the log.
    ...(upkeep ? await upkeep.startUpkeep(workspace).catch(() => []) : []),
    ...((SHOWS_NOTICES.includes(name) && warm?.missed?.()) || []),
  ];
}

async function judge(event: HookEvent, caller: Caller, modules: readonly Module[], shared?: Warm) {
  const workspace = new Workspace(caller, shared);
  workspace.store.runs.caller = 'hook';
  try {
    if (caller.relayed && !(await workspace.here()).policy.resident.enabled) throw new NeedsOwnProcess();
    const unsafe = CHECKS_SETTINGS.includes(event.name)
      ? (await import('./config-change.ts')).unsafeSettings(event, caller.env)
      : [];
    const { verdict, settle } = await dispatch({ ...event, unsafeSettings: unsafe }, workspace, modules);
    const notices = [
      ...unsafe.map((problem) => `[self-protect] ${describe(problem)}`),
      ...(await settle(shared?.later)),
      ...(await storeNotices(event, workspace, shared)),
    ];
    return {
      decision: verdict.decision,
      forModel: explainVerdict(verdict, event),
      forPerson: [...new Set(notices)].join('\n'),
    };
  } finally {
    if (!shared) workspace.store.close();
  }
}
