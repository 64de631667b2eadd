import type { Project } from '../project/project.ts';
import type { Problem } from '../shared/problem.ts';
import type { ActiveRun } from './active-run.ts';
import type { StepActionName } from './definition/workflow.ts';
import type { StepFailure } from './machine/transitions.ts';

export interface StepActionContext {
  /** Reopened for each action, so it reflects what earlier actions changed. */
  project: Project;
  activeRun: ActiveRun;
  /** Why the gates would refuse this command line from an agent. `code` identifies a refusal that an action handles. */
  checkCommand(command: string): Promise<(Problem & { gate?: string; code?: string })[]>;
  /** Shows progress, such as a check's output. */
  print(text: string): void;
  /** Ends a long action early. */
  signal?: AbortSignal;
}

export interface StepActionResult {
  /** Any problem fails the step: its completion is refused, or its `on_fail` route is taken. */
  problems?: StepFailure[];
  /** Stored with the completed step and shown to the user, such as a pull request's URL. */
  result?: string;
}

/** One entry of a step's `run`. It must be safe to repeat after a crash, and throws `Refused` if it cannot be tried. */
export type StepAction = (context: StepActionContext) => Promise<StepActionResult>;

export type StepActionLoaders = Partial<Record<StepActionName, () => Promise<StepAction>>>;
