// Which agents do a step, and which output file each must write.

import type { StepAgent, WorkflowStep } from './definition/workflow.ts';
import type { WorkflowState } from './machine/state.ts';

/** The folder in which a run's agents pass files to each other. It is kept out of git. */
export const PIPELINE_DIR = '.pipeline';

export interface StepOutput {
  /** Absent if the step names no agent. The engine or the main agent then writes the file. */
  agent?: StepAgent;
  /** Relative to the project root. */
  file: string;
  contract: string;
}

export const hasModifiers = ({ modifiers = [] }: WorkflowState, wanted: string[] = []): boolean =>
  wanted.every((name) => modifiers.includes(name));

/** All of a step's agents. A definition may give one or a list, each as a name or an object. */
export const agentsOf = (step: WorkflowStep): StepAgent[] =>
  [step.agent ?? []].flat().map((agent) => (typeof agent === 'string' ? { name: agent } : agent));

export const enabledAgents = (step: WorkflowStep, state: WorkflowState): StepAgent[] =>
  agentsOf(step).filter(({ when }) => hasModifiers(state, when));

/** `.pipeline/STEP.json` or, for a list of agents, `.pipeline/STEP.AGENT.json`. */
export function stepOutputs(step: WorkflowStep, state: WorkflowState): StepOutput[] {
  const contract = step.completion?.require_contract;
  if (!contract) return [];
  const fileOf = (...parts: string[]) =>
    `${PIPELINE_DIR}/${parts.map((part) => part.replace(/[^\p{L}\p{N}_-]/gu, '-')).join('.')}.json`;
  if (!step.agent) return [{ file: fileOf(step.id), contract }];
  const fileFor = ({ name }: StepAgent) => (Array.isArray(step.agent) ? fileOf(step.id, name) : fileOf(step.id));
  return enabledAgents(step, state).map((agent) => ({ agent, contract, file: fileFor(agent) }));
}
