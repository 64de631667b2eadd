import type { RunExclusions } from '../project/excluded-files.ts';
import type { Checkout } from '../repo/checkout.ts';
import { slugOf } from '../repo/names.ts';
import type { Workflow } from './definition/workflow.ts';
import type { RunState } from './machine/machine.ts';

/** What is stored of a run. */
export interface Run extends RunExclusions {
  /** The definition as it was at the start. Later edits to its file do not reach the run. */
  workflow: Workflow;
  file: string;
  /** What the person asked for, in their words. */
  change?: string;
  /** It pauses after each agent. */
  stepwise?: boolean;
  /** Files that the person has handed over during the current step, with whatever they had changed in them. */
  included?: string[];
  state: RunState;
}

/** The run's branch, unless it has since been renamed or deleted. */
export async function livingBranch({ branch }: Run, checkout: Checkout | undefined): Promise<string | undefined> {
  if (!branch || !checkout) return undefined;
  return (await checkout.branch()).name === branch || (await checkout.hasBranch(branch)) ? branch : undefined;
}

/** The branch that the run should take as its own now, if any. */
export async function branchToAdopt(run: Run, checkout: Checkout | undefined): Promise<string | undefined> {
  if (!checkout) return undefined;
  const { name, isProtected } = await checkout.branch();
  return isProtected || (await livingBranch(run, checkout)) ? undefined : name;
}

const TOPIC_WORDS = 5;

/** What a spec and a branch that the run has yet to make are named after. */
export const topicOf = ({ change, workflow }: Run): string =>
  slugOf(change ?? '')
    .split('-', TOPIC_WORDS)
    .join('-')
    .slice(0, 60) || workflow.name;
