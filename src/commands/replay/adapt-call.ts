// The disk holds what a session left behind, not what it found. A gate that looked there would pass a secret as "already
// in the file", and blame each old commit for what is staged today. So a past call is judged on what it says itself.
import { basename, dirname } from 'node:path';
import type { ChangeSet } from '../../effects/timeline/changes.ts';
import { planPushes } from '../../effects/timeline/pushes.ts';
import type { GitStep } from '../../effects/timeline/timeline.ts';
import type { ToolAction } from '../../effects/tool-action.ts';
import type { HookEvent } from '../../engine/event.ts';
import type { CheckContext, GateDefinition } from '../../engine/gate.ts';
import { splitLines } from '../../shared/text.ts';
import type { ReplayWorkspace } from './replay-workspace.ts';

/** An edit counts as a write of just the text that it brings. */
function brought(action: ToolAction): ToolAction {
  if (action.type === 'append') return { type: 'write', path: action.path, content: action.text };
  if (action.type !== 'edit') return action;
  return { type: 'write', path: action.path, content: action.replacements.map((it) => it.new).join('\n') };
}

function edited({ files, ...set }: ChangeSet, actions: readonly ToolAction[]): ChangeSet {
  const command = actions.find((action) => action.type === 'shell')?.command;
  const replaced = actions.flatMap((action) => (action.type === 'edit' ? action.replacements : []));
  // What a command writes may be made of the file as it is today. Only lines that the command spells are its own.
  const before = async (today: () => Promise<string>) =>
    (command
      ? splitLines(await today()).filter((line) => !command.includes(line))
      : replaced.map(({ old }) => old)
    ).join('\n');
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

function pastFacts(
  context: CheckContext,
  actions: readonly ToolAction[],
  { isRootMissing: isGone, root }: ReplayWorkspace,
): CheckContext {
  const steps = async () => (await context.gitSteps()).flatMap(named);
  const isHistory = (path: string) => isGone && basename(path) === '.git' && dirname(path) === root;
  return {
    ...context,
    gitSteps: steps,
    changes: async () => (await context.changes()).flatMap((set) => (set.via === 'edit' ? edited(set, actions) : [])),
    changesTo: async (...classes) =>
      (await context.changesTo(...classes)).flatMap((set) =>
        set.via === 'edit' ? { ...set, ...edited(set, actions) } : [],
      ),
    pushes: async () =>
      (await planPushes(await steps())).map((plan) => ({
        ...plan,
        updates: plan.updates.map(({ branch, updatesProtectedBranch }) => ({
          branch,
          updatesProtectedBranch,
          addsCommit: false,
        })),
      })),
    describeProtectedRemoval: (removals) =>
      context.describeProtectedRemoval(removals) ??
      (removals.some(({ path }) => isHistory(path)) ? "the repository's history" : undefined),
  };
}

export function adaptCallForReplay(event: HookEvent, workspace: ReplayWorkspace) {
  const actions = event.tool?.actions ?? [];
  return {
    event: { ...event, tool: event.tool && { ...event.tool, actions: actions.map(brought) } },
    adapt: (module: GateDefinition): GateDefinition => ({
      ...module,
      check: (context) => module.check?.(pastFacts(context, actions, workspace)),
    }),
  };
}
