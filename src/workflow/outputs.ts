// Who does a step, and which file each of them owes.

import type { StepAgent, WorkflowStep } from './definition/workflow.ts';
import type { WorkflowState } from './machine/state.ts';

/** Where agents hand each other files. It is kept out of git. */
export const PIPELINE_DIR = '.pipeline';

export interface StepOutput {
  /** Absent where the engine, or anyone, writes the file. */
  agent?: StepAgent;
  /** From the project root. */
  file: string;
  contract: string;
}

export const hasModifiers = ({ modifiers = [] }: WorkflowState, wanted: string[] = []): boolean =>
  wanted.every((name) => modifiers.includes(name));

export const enabledAgents = (step: WorkflowStep, state: WorkflowState): StepAgent[] =>
  [step.agent ?? []]
    .flat()
    .map((agent): StepAgent => (typeof agent === 'string' ? { name: agent } : agent))
    .filter(({ when }) => hasModifiers(state, when));

/** `.pipeline/STEP.json` or, for a list of agents, `.pipeline/STEP.AGENT.json`. */
export function stepOutputs(step: WorkflowStep, state: WorkflowState): StepOutput[] {
  const contract = step.completion?.require_contract;
  if (!contract) return [];
  const fileOf = (...parts: string[]) =>
    `${PIPELINE_DIR}/${parts.map((part) => part.replace(/[^\p{L}\p{N}_-]/gu, '-')).join('.')}.json`;
  if (!step.agent) return [{ file: fileOf(step.id), contract }];
  const isList = Array.isArray(step.agent);
  return enabledAgents(step, state).map((agent) => ({
    agent,
    contract,
    file: isList ? fileOf(step.id, agent.name) : fileOf(step.id),
  }));
}
