import type { RunExclusions } from '../project/excluded-files.ts';
import { slugify } from '../project/repo/branch-spec-names.ts';
import type { Checkout } from '../project/repo/checkout.ts';
import type { Workflow } from './definition/workflow.ts';
import type { WorkflowState } from './machine/state.ts';

/** What is stored of a run. */
export interface WorkflowRun extends RunExclusions {
  /** The definition as it was at the start. Later edits to its file do not reach the run. */
  workflow: Workflow;
  file: string;
  /** What the person asked for, in their words. */
  change?: string;
  /** It pauses after each agent. */
  stepwise?: boolean;
  /** Files that the person has handed over during the current step, with whatever they had changed in them. */
  included?: string[];
  state: WorkflowState;
}

/** The run's branch, unless it has since been renamed or deleted. */
export async function existingRunBranch(
  { branch }: WorkflowRun,
  checkout: Checkout | undefined,
): Promise<string | undefined> {
  if (!branch || !checkout) return undefined;
  return (await checkout.branch()).name === branch || (await checkout.hasBranch(branch)) ? branch : undefined;
}

/** The branch that the run should take as its own now, if any. */
export async function branchToAdopt(run: WorkflowRun, checkout: Checkout | undefined): Promise<string | undefined> {
  if (!checkout) return undefined;
  const { name, isProtected } = await checkout.branch();
  return isProtected || (await existingRunBranch(run, checkout)) ? undefined : name;
}

const TOPIC_WORDS = 5;

/** What a spec and a branch that the run has yet to make are named after. */
export const topicSlug = ({ change, workflow }: WorkflowRun): string =>
  slugify(change ?? '')
    .split('-', TOPIC_WORDS)
    .join('-')
    .slice(0, 60) || workflow.name;
