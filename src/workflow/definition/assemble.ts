// From a workflow as it is written to the one that runs: `for_each` is laid flat, and `extends` is applied.
import { didYouMean } from '../../base/nearest.ts';
import type { KeyPath, Mistake } from '../../parsing/schema-errors.ts';
import type { Repeat, Step, Workflow } from './workflow.ts';

interface Placing {
  after?: string;
  before?: string;
}

type Entry = Step & Placing & { for_each?: Omit<Repeat, 'id'> & { steps: (Step & Placing)[] } };

export interface Written extends Omit<Workflow, 'steps'> {
  extends?: string;
  steps: Entry[];
}

export interface Assembled {
  workflow: Workflow;
  /** Where in the file each of its own steps stands. */
  origins: Map<Step, KeyPath>;
  mistakes: Mistake[];
}

function stepsOf({ for_each, ...entry }: Entry, at: KeyPath): [Step, KeyPath][] {
  const bare = ({ after: _after, before: _before, ...step }: Step & Placing): Step => step;
  if (!for_each) return [[bare(entry), at]];
  const { steps, ...repeat } = for_each;
  return steps.map((step, index) => [
    { ...bare(step), each: { id: entry.id, ...repeat } },
    [...at, 'for_each', 'steps', index],
  ]);
}

export function assemble({ extends: baseName, steps: entries, ...own }: Written, base?: Workflow): Assembled {
  const steps = [...(base?.steps ?? [])];
  const origins = new Map<Step, KeyPath>();
  const mistakes: Mistake[] = [];
  if (baseName && !base)
    mistakes.push({ at: ['extends'], message: `There is no other workflow called \`${baseName}\` to extend.` });

  for (const [index, entry] of entries.entries()) {
    const at = ['steps', index];
    const anchor = entry.after ?? entry.before;
    const isAnchor = ({ id, each }: Step) => id === anchor || (anchor !== undefined && each?.id === anchor);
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
  return { workflow: { ...base, ...own, ...inherited, steps }, origins, mistakes };
}
