import type { RunExclusions } from '../project/excluded-files.ts';
import type { Project } from '../project/project.ts';
import { slugify } from '../project/repo/branch-spec-names.ts';
import type { Checkout } from '../project/repo/checkout.ts';
import { processStartTime } from '../shared/process-start.ts';
import type { Workflow } from './definition/workflow.ts';
import type { WorkflowState } from './machine/state.ts';

/** A run as it is stored: one JSON document for each project root. */
export interface WorkflowRun extends RunExclusions {
  /** The definition as it was at the start. Later edits to its file do not reach the run. */
  workflow: Workflow;
  file: string;
  /** What the person asked for, in their words. */
  change?: string;
  /** Started with `--step`: the run pauses after each step that an agent does. */
  stepwise?: boolean;
  /** Files that `strut-workflow include` added during the current step. The person's edits in them are allowed. */
  included?: string[];
  /** The process that starts the run's agents, if one does. It may have been killed since. */
  driver?: { pid: number; started?: string };
  state: WorkflowState;
}

/** Whether `strut loop` or a session's `/run-strut` is driving the run at this moment. */
export const isBeingDriven = ({ driver }: WorkflowRun): boolean =>
  driver?.started !== undefined && processStartTime(driver.pid) === driver.started;

/** The run that is under way at `root`, or else the last one that finished there. */
export const readLatestRun = ({ store, root }: Pick<Project, 'store' | 'root'>): WorkflowRun | undefined =>
  store.runs.read(root) ?? store.runs.read(root, 'finished');

/** Merges `change` into the stored run, under its lock. Does nothing if there is no run. */
export function updateStoredRun(
  { store: { runs }, root }: Project,
  change: (run: WorkflowRun) => Partial<WorkflowRun>,
  slot?: 'active' | 'finished',
): Promise<void> {
  return runs.withLock(root, async () => {
    const run = runs.read<WorkflowRun>(root, slot);
    if (run) await runs.write(root, { ...run, ...change(run) }, slot);
  });
}

/** Masks secrets in text that will be stored with a run. The scanner is large, so it is loaded only here. */
export const maskForStorage = async (text: string): Promise<string> =>
  text && (await import('../shared/secrets/mask.ts')).maskSecrets(text);

/** The run's branch, unless it has since been renamed or deleted. */
export async function existingRunBranch(
  { branch }: WorkflowRun,
  checkout: Checkout | undefined,
): Promise<string | undefined> {
  if (!branch || !checkout) return undefined;
  return (await checkout.branch()).name === branch || (await checkout.hasBranch(branch)) ? branch : undefined;
}

/** The checked-out branch, if the run has no branch yet and may take this one because it is not protected. */
export async function branchToAdopt(run: WorkflowRun, checkout: Checkout | undefined): Promise<string | undefined> {
  if (!checkout) return undefined;
  const { name, isProtected } = await checkout.branch();
  return isProtected || (await existingRunBranch(run, checkout)) ? undefined : name;
}

const TOPIC_WORDS = 5;

/** The name for the spec and the branch that the run will create, from the first words of its change. */
export const topicSlug = ({ change, workflow }: WorkflowRun): string =>
  slugify(change ?? '')
    .split('-', TOPIC_WORDS)
    .join('-')
    .replace(/(?:-(?:an?|the|to|of|for|in|on|that|with|and|so|when))+$/, '')
    .slice(0, 60) || workflow.name;
