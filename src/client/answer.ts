import type { Caller } from '../base/caller.ts';
import { messageOf } from '../base/errors.ts';
import type { Module } from '../engine/api.ts';
import { dispatch } from '../engine/dispatch.ts';
import { explainVerdict } from '../engine/explain-verdict.ts';
import { Workspace } from '../project/workspace.ts';
import { maskSecrets } from '../secrets/mask.ts';
import { putLaunchersOnPath } from './agent-path.ts';
import { eventNamedIn, readPayload } from './payload.ts';
import { failure, type Reply, replyTo, SILENCE } from './reply.ts';

/** The whole of a hook call: a function of the payload and the caller's environment. It never throws. */
export async function answerHook(payload: string, caller: Caller, modules: readonly Module[]): Promise<Reply> {
  let workspace: Workspace | undefined;
  try {
    const event = readPayload(payload, caller);
    if (!event) return SILENCE;
    if (event.name === 'SessionStart') putLaunchersOnPath(caller.env);
    workspace = new Workspace({ ...caller, cwd: event.cwd });
    const { verdict, settle } = await dispatch(event, workspace, modules);
    const failures = await settle();
    const text = await maskSecrets(explainVerdict(verdict, event.cwd));
    return replyTo(event.name, verdict.decision, text, await maskSecrets(failures.join('\n')));
  } catch (error) {
    return failure(eventNamedIn(payload), await maskSecrets(messageOf(error)));
  } finally {
    workspace?.store.close();
  }
}
