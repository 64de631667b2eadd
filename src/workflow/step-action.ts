import type { Project } from '../project/project.ts';
import type { Problem } from '../shared/problem.ts';
import type { ActiveRun } from './active-run.ts';
import type { StepActionName } from './definition/workflow.ts';

export interface StepActionContext {
  /** Opened afresh for each action. */
  project: Project;
  activeRun: ActiveRun;
  /** What the gates would say to this command line from the agent. The engine's own commands answer to them too. */
  checkCommand(command: string): Promise<Problem[]>;
  /** Shows progress, such as a check's output. */
  print(text: string): void;
  /** Ends a long action early. */
  signal?: AbortSignal;
}

export interface StepActionResult {
  /** The step has failed: it is refused, or its `on_fail` is taken. */
  problems?: Problem[];
  /** Kept with the step and shown, such as a pull request's address. */
  result?: string;
}

/** A process may die at any point, so doing an action again must be harmless. It throws `Refused` if it cannot be tried. */
export type StepAction = (context: StepActionContext) => Promise<StepActionResult>;

export type StepActionLoaders = Partial<Record<StepActionName, () => Promise<StepAction>>>;
