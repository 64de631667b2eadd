import type { ProjectFinder } from '../project/project.ts';
import type { DeferWork } from './after-hooks.ts';
import { runAfterHooks } from './after-hooks.ts';
import { createDryRun, type DispatchResult, dispatch } from './dispatch.ts';
import type { HookEvent } from './event.ts';
import type { GateDefinition } from './gate.ts';
import { runPostCheck } from './post-check/post-check.ts';
/** The whole of a real event from a client, in order. `notices` are for the person. */
export async function handleEvent(
  event: HookEvent,
  workspace: ProjectFinder,
  builtIn: readonly GateDefinition[],
  /** Called once the gates have run, because nothing may be deferred if one of them could not read the store. */
  getDefer?: () => DeferWork | undefined,
): Promise<DispatchResult & { notices: string[] }> {
  for (const gate of builtIn) await gate.before?.(event, workspace);
  const result = await dispatch(event, workspace, builtIn);
  const dryRun = createDryRun(workspace, builtIn);
  const notices = [
    ...(await runPostCheck(event, workspace, result, dryRun)),
    ...(await runAfterHooks(event, result, dryRun, getDefer?.())),
  ];
  return { ...result, notices };
}
