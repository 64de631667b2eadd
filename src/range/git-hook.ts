// Judges a commit or a push from inside git's own hook, whoever makes it.
import { type Caller, strutDir } from '../base/caller.ts';
import { BadInput } from '../base/errors.ts';
import { commandLine, linesOf } from '../base/text.ts';
import type { Action } from '../effects/action.ts';
import type { Module } from '../engine/api.ts';
import { dispatch } from '../engine/dispatch.ts';
import type { HookEvent } from '../engine/event.ts';
import { explainVerdict } from '../engine/explain-verdict.ts';
import { loadPolicy } from '../policy/load.ts';
import { countedPolicy } from '../project/base-policy/counted.ts';
import { followMoves, gitPlaces } from '../project/place.ts';
import { maskSecrets } from '../secrets/mask.ts';
import { Store } from '../store/store.ts';
import { commitIn, diffGates, ViewedWorkspace } from './gates.ts';
import { worktreeOfHook } from './hook-worktree.ts';

const isAbsent = (object: string) => /^0+$/.test(object);

/** Git gives a line for each ref: `LOCAL-REF LOCAL-OBJECT REMOTE-REF REMOTE-OBJECT`. */
function pushIn(path: string, remote: string, input: string): Action {
  const updates = linesOf(input)
    .filter(Boolean)
    .map((line) => {
      const [, object, ref, held] = / ([0-9a-f]{40,}) (\S+) ([0-9a-f]{40,})$/.exec(line) ?? [];
      if (!object || !ref || !held)
        throw new BadInput('The input is not what git gives a pre-push hook. Next: pass that on unchanged');
      return { object, ref, held };
    });
  const refspecs = updates.map(({ object, ref }) => `${isAbsent(object) ? '' : object}:${ref}`);
  const held = Object.fromEntries(
    updates.flatMap((update) => (isAbsent(update.held) ? [] : [[update.ref, update.held]])),
  );
  return {
    type: 'git',
    command: commandLine('git', 'push', remote, ...refspecs),
    effect: { kind: 'push', path, remote, refspecs, held },
  };
}

/** `push` is absent for a commit. */
export async function judgeGitHook(
  caller: Caller,
  modules: readonly Module[],
  push?: { remote: string; input: string },
) {
  if (push && !push.input.trim()) return { refused: false, text: '' };
  const { env } = caller;
  const worktree = await worktreeOfHook(caller);
  const { root } = worktree;
  const store = new Store(strutDir(env));
  for (const place of gitPlaces(worktree)) await followMoves(store, place);
  store.close();
  const loaded = await countedPolicy(store.dir, await loadPolicy(root, env), worktree);
  const workspace = new ViewedWorkspace({ cwd: root, env }, worktree, loaded);
  const tool = push
    ? { name: 'pre-push', actions: [pushIn(root, push.remote, push.input)] }
    : { name: 'pre-commit', actions: [commitIn(root)] };
  const event: HookEvent = { name: 'PreToolUse', sender: 'git', session: env.CLAUDE_CODE_SESSION_ID, cwd: root, tool };
  try {
    const { verdict, settle } = await dispatch(event, workspace, diffGates(modules, 'audit-logger'));
    // Claude Code has put the call to the person by now.
    if (verdict.decision === 'ask') verdict.decision = 'warn';
    const failures = (await settle()).filter((failure) => !verdict.notes.includes(failure));
    const text = [explainVerdict(verdict, event), ...failures].filter(Boolean).join('\n');
    return { refused: verdict.decision === 'deny', text: text && (await maskSecrets(text)) };
  } finally {
    workspace.store.close();
  }
}
