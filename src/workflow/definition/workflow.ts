// A workflow as the engine holds it.
import type { CheckKind } from '../../project/policy/checks-schema.ts';

/** What a step can ask for, before it starts (`gate`) or before it ends (`completion`). */
export interface StepRequirements {
  require_step?: string | string[];
  require_git?: boolean;
  require_spec?: boolean;
  require_files?: string[];
  require_changed?: string[];
  require_failing?: boolean;
  require_checks?: CheckKind[];
  /** The name of a shipped contract, or the path of a JSON Schema in the project. */
  require_contract?: string;
  require_review?: boolean;
  require_approval?: string[];
}

/** What the engine can do by itself. */
export const STEP_ACTION_NAMES = [
  'checks',
  'spec-lint',
  'trace',
  'classify',
  'branch',
  'commit',
  'open-pr',
  'apply-truth',
] as const;
export type StepActionName = (typeof STEP_ACTION_NAMES)[number];

export interface StepAgent {
  name: string;
  model?: string;
  when?: string[];
}

/** `rounds` is how often a step may send the run back before a person has to look. */
export type StepRoute = 'halt' | { goto: string; rounds?: number; sets?: string };

export interface ForEach {
  id: string;
  from: string;
  max?: number;
}

export interface WorkflowStep {
  id: string;
  name?: string;
  description?: string;
  when?: string[];
  gate?: StepRequirements;
  agent?: string | StepAgent | (string | StepAgent)[];
  inputs?: string[];
  allow?: { write: string[] };
  commands?: string[];
  run?: StepActionName | StepActionName[];
  completion?: StepRequirements;
  sets?: 'all' | string[];
  on_verdict?: Record<string, StepRoute>;
  on_fail?: StepRoute;
  on_reject?: string;
  /** The `for_each` that holds the step. */
  each?: ForEach;
}

export interface WorkflowLimits {
  iterations?: number;
  cost_usd?: number;
  minutes?: number;
  no_progress?: number;
}

/** With `extends` applied, and the steps of each `for_each` in line with the rest. */
export interface Workflow {
  name: string;
  description?: string;
  version?: number | string;
  limits?: WorkflowLimits;
  forbid?: string[];
  steps: WorkflowStep[];
}
