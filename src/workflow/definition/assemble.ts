// From a workflow as it is written to the one that runs: `for_each` is laid flat, and `extends` is applied.
import { didYouMean } from '../../shared/did-you-mean.ts';
import type { KeyPath, ValidationIssue } from '../../shared/parsing/schema-errors.ts';
import type { ForEach, Workflow, WorkflowStep } from './workflow.ts';

interface Placing {
  after?: string;
  before?: string;
}

type Entry = WorkflowStep & Placing & { for_each?: Omit<ForEach, 'id'> & { steps: (WorkflowStep & Placing)[] } };

export interface RawWorkflow extends Omit<Workflow, 'steps'> {
  extends?: string;
  steps: Entry[];
}

export interface AssembledWorkflow {
  workflow: Workflow;
  /** Where in the file each of its own steps stands. */
  keyPaths: Map<WorkflowStep, KeyPath>;
  errors: ValidationIssue[];
}

function stepsOf({ for_each, ...entry }: Entry, at: KeyPath): [WorkflowStep, KeyPath][] {
  const bare = ({ after: _after, before: _before, ...step }: WorkflowStep & Placing): WorkflowStep => step;
  if (!for_each) return [[bare(entry), at]];
  const { steps, ...repeat } = for_each;
  return steps.map((step, index) => [
    { ...bare(step), each: { id: entry.id, ...repeat } },
    [...at, 'for_each', 'steps', index],
  ]);
}

export function assembleWorkflow(
  { extends: baseName, steps: entries, ...own }: RawWorkflow,
  base?: Workflow,
): AssembledWorkflow {
  const steps = [...(base?.steps ?? [])];
  const origins = new Map<WorkflowStep, KeyPath>();
  const mistakes: ValidationIssue[] = [];
  if (baseName && !base)
    mistakes.push({ at: ['extends'], message: `There is no other workflow called \`${baseName}\` to extend.` });

  for (const [index, entry] of entries.entries()) {
    const at = ['steps', index];
    const anchor = entry.after ?? entry.before;
    const isAnchor = ({ id, each }: WorkflowStep) => id === anchor || (anchor !== undefined && each?.id === anchor);
    const twin = steps.findIndex((step) => step.id === entry.id && !origins.has(step));
    const place = entry.after
      ? steps.findLastIndex(isAnchor) + 1
      : entry.before
        ? steps.findIndex(isAnchor)
        : steps.length;
    if (anchor && !steps.some(isAnchor)) {
      const message = `There is no step \`${anchor}\` to put this beside.${didYouMean(
        anchor,
        steps.map(({ id }) => id),
      )}`;
      mistakes.push({ at: [...at, entry.after ? 'after' : 'before'], message });
    } else if (twin >= 0 && !anchor && !entry.for_each) {
      const changed = { ...steps[twin], ...entry };
      steps[twin] = changed;
      origins.set(changed, at);
    } else {
      // Beside a repeated step, a step is repeated too.
      const each = steps.find(({ id }) => id === anchor)?.each;
      const added = stepsOf(entry, at).map(
        ([step, origin]) => [each && !step.each ? { ...step, each } : step, origin] as const,
      );
      if (each && entry.for_each)
        mistakes.push({ at: [...at, 'for_each'], message: 'One `for_each` cannot stand inside another.' });
      steps.splice(place, 0, ...added.map(([step]) => step));
      for (const [step, origin] of added) origins.set(step, origin);
    }
  }
  const inherited = base && {
    limits: { ...base.limits, ...own.limits },
    forbid: [...(base.forbid ?? []), ...(own.forbid ?? [])],
  };
  return { workflow: { ...base, ...own, ...inherited, steps }, keyPaths: origins, errors: mistakes };
}
