// Checks a commit or a push from inside git's own hook, whoever makes it.

import type { ToolAction } from '../../effects/tool-action.ts';
import { runAfterHooks } from '../../engine/after-hooks.ts';
import { createDryRun, dispatch } from '../../engine/dispatch.ts';
import type { HookEvent } from '../../engine/event.ts';
import { formatVerdict } from '../../engine/format-verdict.ts';
import type { GateDefinition } from '../../engine/gate.ts';
import { effectivePolicy } from '../../project/base-policy/effective-policy.ts';
import { loadPolicy } from '../../project/policy/load.ts';
import { gitLocations } from '../../project/state-keys.ts';
import { relocateStateIfMoved } from '../../project/state-location.ts';
import { Store } from '../../project/store/store.ts';
import { type Caller, strutDir } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { BadInput } from '../../shared/errors.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { shellJoin, splitLines } from '../../shared/text.ts';
import { FixedWorktreeWorkspace, gitCommitToolAction } from './gates.ts';
import { openGitHookWorktree } from './hook-worktree.ts';

const isAbsent = (object: string) => /^0+$/.test(object);

/** Git gives a line for each ref: `LOCAL-REF LOCAL-OBJECT REMOTE-REF REMOTE-OBJECT`. */
function pushIn(path: string, remote: string, input: string): ToolAction {
  const refspecs: string[] = [];
  const held: [ref: string, object: string][] = [];
  for (const line of splitLines(input).filter(Boolean)) {
    const [, object, ref, remoteObject] = / ([0-9a-f]{40,}) (\S+) ([0-9a-f]{40,})$/.exec(line) ?? [];
    if (!object || !ref || !remoteObject)
      throw new BadInput('The input is not what git gives a pre-push hook. Next: pass that on unchanged');
    refspecs.push(`${isAbsent(object) ? '' : object}:${ref}`);
    if (!isAbsent(remoteObject)) held.push([ref, remoteObject]);
  }
  return {
    type: 'git',
    command: shellJoin('git', 'push', remote, ...refspecs),
    effect: { kind: 'push', path, remote, refspecs, held: Object.fromEntries(held) },
  };
}

/** `push` is absent for a commit. */
export async function checkCommitOrPush(
  caller: Caller,
  modules: readonly GateDefinition[],
  push?: { remote: string; input: string },
) {
  if (push && !push.input.trim()) return { refused: false, text: '' };
  const { env } = caller;
  const worktree = await openGitHookWorktree(caller);
  const { root } = worktree;
  const store = new Store(strutDir(env));
  for (const location of gitLocations(worktree)) await relocateStateIfMoved(store, location);
  store.close();
  const loaded = await effectivePolicy(store.dir, await loadPolicy(root, env), worktree);
  const workspace = new FixedWorktreeWorkspace({ cwd: root, env }, worktree, loaded);
  const tool = push
    ? { name: 'pre-push', actions: [pushIn(root, push.remote, push.input)] }
    : { name: 'pre-commit', actions: [gitCommitToolAction(root)] };
  const event: HookEvent = { name: 'PreToolUse', sender: 'git', session: env[CLIENT_ENV.sessionId], cwd: root, tool };
  try {
    const gates = modules.filter(({ ci, on }) => ci || on === 'every event');
    const result = await dispatch(event, workspace, gates);
    const { verdict } = result;
    // Claude Code has put the call to the person by now.
    if (verdict.decision === 'ask') verdict.decision = 'warn';
    const notices = await runAfterHooks(event, result, createDryRun(workspace, gates));
    const text = [formatVerdict(verdict, event), ...notices.filter((notice) => !verdict.notes.includes(notice))]
      .filter(Boolean)
      .join('\n');
    return { refused: verdict.decision === 'deny', text: text && (await maskSecrets(text)) };
  } finally {
    workspace.store.close();
  }
}
