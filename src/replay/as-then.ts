// The disk holds what a session left behind, not what it found. A gate that looked there would pass a secret as "already
// in the file", and blame each old commit for what is staged today. So a past call is judged on what it says itself.
import { basename, dirname } from 'node:path';
import { linesOf } from '../base/text.ts';
import type { Action } from '../effects/action.ts';
import type { Context, Module } from '../engine/api.ts';
import type { HookEvent } from '../engine/event.ts';
import type { ChangeSet } from '../project/changes.ts';
import { pushesIn } from '../project/pushes.ts';
import type { GitStep } from '../project/timeline.ts';
import type { PastWorkspace } from './past-workspace.ts';

/** An edit counts as a write of just the text that it brings. */
function brought(action: Action): Action {
  if (action.type === 'append') return { type: 'write', path: action.path, content: action.text };
  if (action.type !== 'edit') return action;
  return { type: 'write', path: action.path, content: action.replacements.map((it) => it.new).join('\n') };
}

function edited({ files, ...set }: ChangeSet, actions: readonly Action[]): ChangeSet {
  const command = actions.find((action) => action.type === 'shell')?.command;
  const replaced = actions.flatMap((action) => (action.type === 'edit' ? action.replacements : []));
  // What a command writes may be made of the file as it is today. Only lines that the command spells are its own.
  const before = async (today: () => Promise<string>) =>
    (command ? linesOf(await today()).filter((line) => !command.includes(line)) : replaced.map(({ old }) => old)).join(
      '\n',
    );
  return { ...set, files: files.map((file) => ({ ...file, before: () => before(file.before) })) };
}

/** Of git's steps, those that can be judged by the names that they give: a file to stage, a branch to overwrite. */
function named({ effect, ...step }: GitStep): GitStep[] {
  if (effect.kind === 'stage') {
    return [{ ...step, effect, staged: step.staged?.filter((path) => effect.pathspecs.includes(path)) }];
  }
  if (effect.kind !== 'push' || !effect.lease) return [];
  const refspecs = effect.refspecs.filter((refspec) => !/^\+?(?:HEAD|@|:)$/.test(refspec));
  return refspecs.length ? [{ ...step, effect: { ...effect, refspecs } }] : [];
}

function pastFacts(context: Context, actions: readonly Action[], { isGone, root }: PastWorkspace): Context {
  const steps = async () => (await context.steps()).flatMap(named);
  const isHistory = (path: string) => isGone && basename(path) === '.git' && dirname(path) === root;
  return {
    ...context,
    steps,
    changes: async () => (await context.changes()).flatMap((set) => (set.via === 'edit' ? edited(set, actions) : [])),
    changesTo: async (...classes) =>
      (await context.changesTo(...classes)).flatMap((set) =>
        set.via === 'edit' ? { ...set, ...edited(set, actions) } : [],
      ),
    pushes: async () =>
      (await pushesIn(await steps())).map((plan) => ({
        ...plan,
        updates: plan.updates.map(({ branch, hitsProtected }) => ({ branch, hitsProtected, addsCommit: false })),
      })),
    stakeOf: (removals) =>
      context.stakeOf(removals) ??
      (removals.some(({ path }) => isHistory(path)) ? "the repository's history" : undefined),
  };
}

export function asThen(event: HookEvent, workspace: PastWorkspace) {
  const actions = event.tool?.actions ?? [];
  return {
    event: { ...event, tool: event.tool && { ...event.tool, actions: actions.map(brought) } },
    adapt: (module: Module): Module => ({
      ...module,
      check: (context) => module.check?.(pastFacts(context, actions, workspace)),
    }),
  };
}
