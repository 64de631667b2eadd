// Turns a workflow as written into the one that runs: flattens each `for_each`, and applies `extends`.
import { didYouMean } from '../../shared/did-you-mean.ts';
import type { KeyPath, ValidationIssue } from '../../shared/parsing/schema-errors.ts';
import type { RawGroup, RawStep, RawWorkflow, Workflow, WorkflowStep } from './workflow.ts';

export type AssembledWorkflow = ReturnType<typeof assembleWorkflow>;

const withoutPosition = ({ after: _after, before: _before, ...step }: RawStep): WorkflowStep => step;

function stepsOf({ for_each, ...entry }: RawStep & RawGroup, at: KeyPath): [WorkflowStep, KeyPath][] {
  if (!for_each) return [[withoutPosition(entry), at]];
  const { steps, ...source } = for_each;
  const each = { id: entry.id, ...source };
  return steps.map((step, index) => [{ ...withoutPosition(step), each }, [...at, 'for_each', 'steps', index]]);
}

/** `base` is the workflow that `extends` names, if it was found. */
export function assembleWorkflow(raw: RawWorkflow, base?: Workflow) {
  const { extends: baseName, steps: entries, ...own } = raw;
  const steps = [...(base?.steps ?? [])];
  /** Where each step is written in the file. Inherited steps have no entry. */
  const keyPaths = new Map<WorkflowStep, KeyPath>();
  const errors: ValidationIssue[] = [];
  if (baseName && !base)
    errors.push({ at: ['extends'], message: `There is no other workflow called \`${baseName}\` to extend.` });

  for (const [index, entry] of entries.entries()) {
    const at = ['steps', index];
    const anchor = entry.after ?? entry.before;
    const isAnchor = ({ id, each }: WorkflowStep) => id === anchor || (anchor !== undefined && each?.id === anchor);
    const overridden = steps.findIndex((step) => step.id === entry.id && !keyPaths.has(step));
    if (anchor && !steps.some(isAnchor)) {
      const ids = steps.map(({ id }) => id);
      const message = `There is no step \`${anchor}\` to place this next to.${didYouMean(anchor, ids)}`;
      errors.push({ at: [...at, entry.after ? 'after' : 'before'], message });
    } else if (overridden >= 0 && !anchor && !entry.for_each) {
      const changed = { ...steps[overridden], ...entry };
      steps[overridden] = changed;
      keyPaths.set(changed, at);
    } else {
      // A step that is placed next to one inside a `for_each` joins that `for_each`.
      const each = steps.find(({ id }) => id === anchor)?.each;
      if (each && entry.for_each)
        errors.push({ at: [...at, 'for_each'], message: 'One `for_each` cannot be inside another.' });
      let place = entry.before ? steps.findIndex(isAnchor) : steps.length;
      if (entry.after) place = steps.findLastIndex(isAnchor) + 1;
      for (const [step, keyPath] of stepsOf(entry, at)) {
        const added = each && !step.each ? { ...step, each } : step;
        steps.splice(place++, 0, added);
        keyPaths.set(added, keyPath);
      }
    }
  }
  const inherited = base && {
    limits: { ...base.limits, ...own.limits },
    forbid: [...(base.forbid ?? []), ...(own.forbid ?? [])],
  };
  const workflow: Workflow = { ...base, ...own, ...inherited, steps };
  return { workflow, keyPaths, errors };
}
