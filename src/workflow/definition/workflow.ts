// A workflow as the engine holds it.
import type { Verb } from '../../policy/checks.ts';

/** What a step can ask for, before it starts (`gate`) or before it ends (`completion`). */
export interface Requirements {
  require_step?: string | string[];
  require_git?: boolean;
  require_spec?: boolean;
  require_files?: string[];
  require_changed?: string[];
  require_failing?: boolean;
  require_checks?: Verb[];
  /** The name of a shipped contract, or the path of a JSON Schema in the project. */
  require_contract?: string;
  require_review?: boolean;
  require_approval?: string[];
}

/** What the engine can do by itself. */
export const ACTIONS = [
  'checks',
  'spec-lint',
  'trace',
  'classify',
  'branch',
  'commit',
  'open-pr',
  'apply-truth',
] as const;
export type ActionName = (typeof ACTIONS)[number];

export interface Agent {
  name: string;
  model?: string;
  when?: string[];
}

/** `rounds` is how often a step may send the run back before a person has to look. */
export type Route = 'halt' | { goto: string; rounds?: number; sets?: string };

export interface Repeat {
  id: string;
  from: string;
  max?: number;
}

export interface Step {
  id: string;
  name?: string;
  description?: string;
  when?: string[];
  gate?: Requirements;
  agent?: string | Agent | (string | Agent)[];
  inputs?: string[];
  allow?: { write: string[] };
  commands?: string[];
  run?: ActionName | ActionName[];
  completion?: Requirements;
  sets?: 'all' | string[];
  on_verdict?: Record<string, Route>;
  on_fail?: Route;
  on_reject?: string;
  /** The `for_each` that holds the step. */
  each?: Repeat;
}

export interface Limits {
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
  limits?: Limits;
  forbid?: string[];
  steps: Step[];
}
