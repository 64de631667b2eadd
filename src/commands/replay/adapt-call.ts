import type { ChangeSet } from '../../effects/timeline/changes.ts';
import { planPushes } from '../../effects/timeline/pushes.ts';
import type { GitStep } from '../../effects/timeline/timeline.ts';
import type { ToolAction } from '../../effects/tool-action.ts';
import type { HookEvent } from '../../engine/event.ts';
import type { CheckContext, GateDefinition } from '../../engine/gate.ts';
import { splitLines } from '../../shared/text.ts';

/** An edit counts as a write of just the text that it brings. */
function asWriteOfNewText(action: ToolAction): ToolAction {
  if (action.type === 'append') return { type: 'write', path: action.path, content: action.text };
  if (action.type !== 'edit') return action;
  return { type: 'write', path: action.path, content: action.replacements.map((it) => it.new).join('\n') };
}

function withTextBeforeCall({ files, ...set }: ChangeSet, actions: readonly ToolAction[]): ChangeSet {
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

/** Of git's steps, those that can be checked by the names that they give: a file to stage, a branch to overwrite. */
function checkableByName({ effect, ...step }: GitStep): GitStep[] {
  if (effect.kind === 'stage') {
    return [{ ...step, effect, staged: step.staged?.filter((path) => effect.pathspecs.includes(path)) }];
  }
  if (effect.kind !== 'push' || !effect.lease) return [];
  const refspecs = effect.refspecs.filter((refspec) => !/^\+?(?:HEAD|@|:)$/.test(refspec));
  return refspecs.length ? [{ ...step, effect: { ...effect, refspecs } }] : [];
}

function contextOfPastCall(context: CheckContext, actions: readonly ToolAction[]): CheckContext {
  const steps = async () => (await context.gitSteps()).flatMap(checkableByName);
  return {
    ...context,
    gitSteps: steps,
    changes: async () =>
      (await context.changes()).flatMap((set) => (set.via === 'edit' ? withTextBeforeCall(set, actions) : [])),
    changesTo: async (...classes) =>
      (await context.changesTo(...classes)).flatMap((set) =>
        set.via === 'edit' ? { ...set, ...withTextBeforeCall(set, actions) } : [],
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
  };
}

export function adaptCallForReplay(event: HookEvent) {
  const actions = event.tool?.actions ?? [];
  return {
    event: { ...event, tool: event.tool && { ...event.tool, actions: actions.map(asWriteOfNewText) } },
    adapt: (module: GateDefinition): GateDefinition => ({
      ...module,
      check: (context) => module.check?.(contextOfPastCall(context, actions)),
    }),
  };
}
