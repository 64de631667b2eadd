// The types of a loaded workflow. They are derived from schema.ts, which describes each key.
import type { agent, group, limits, route, STEP_ACTION_NAMES, step, workflowSchema } from './schema.ts';
import type { Infer } from './typed-schema.ts';

/** A step, a `for_each` group and a whole workflow, as they are written in the file. */
export type RawStep = Infer<typeof step>;
export type RawGroup = Infer<typeof group>;
export type RawWorkflow = Infer<typeof workflowSchema>;

/** What a step can ask for, before it starts (`gate`) or before it ends (`completion`). */
export type StepRequirements = NonNullable<RawStep['gate'] & RawStep['completion']>;

export type StepActionName = (typeof STEP_ACTION_NAMES)[number];
export type StepAgent = Exclude<Infer<typeof agent>, string>;
export type Condition = Pick<RawStep, 'when' | 'unless'>;
export type StepRoute = Infer<typeof route>;
export type WorkflowLimits = Infer<typeof limits>;
export type ForEach = { id: string } & Omit<NonNullable<RawGroup['for_each']>, 'steps'>;

export interface WorkflowStep extends Omit<RawStep, 'after' | 'before'> {
  /** The `for_each` that holds the step. */
  each?: ForEach;
}

/** With `extends` applied, and the steps of each `for_each` flattened into `steps`. */
export interface Workflow extends Omit<RawWorkflow, 'extends' | 'steps'> {
  steps: WorkflowStep[];
}
