// Which agents do a step, and which output file each must write.

import type { Condition, StepAgent, WorkflowStep } from './definition/workflow.ts';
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

export const hasModifiers = ({ modifiers }: WorkflowState, when: string[]): boolean =>
  meetsCondition({ when }, modifiers);

export const isConditional = ({ when, unless }: Condition): boolean => Boolean(when?.length || unless?.length);

export const meetsCondition = ({ when = [], unless = [] }: Condition, modifiers: string[] = []): boolean =>
  when.every((name) => modifiers.includes(name)) && !unless.some((name) => modifiers.includes(name));

/** All of a step's agents. A definition may give one or a list, each as a name or an object. */
export const agentsOf = (step: WorkflowStep): StepAgent[] =>
  [step.agent ?? []].flat().map((agent) => (typeof agent === 'string' ? { name: agent } : agent));

export const enabledAgents = (step: WorkflowStep, state: WorkflowState): StepAgent[] =>
  agentsOf(step).filter((agent) => meetsCondition(agent, state.modifiers));

/** `.pipeline/STEP.json` or, for a list of agents, `.pipeline/STEP.AGENT.json`. */
export function outputsOfAgents(step: WorkflowStep, agents: StepAgent[]): StepOutput[] {
  const contract = step.completion?.require_contract;
  if (!contract) return [];
  const fileOf = (...parts: string[]) =>
    `${PIPELINE_DIR}/${parts.map((part) => part.replace(/[^\p{L}\p{N}_-]/gu, '-')).join('.')}.json`;
  if (!step.agent) return [{ file: fileOf(step.id), contract }];
  const fileFor = ({ name }: StepAgent) => (Array.isArray(step.agent) ? fileOf(step.id, name) : fileOf(step.id));
  return agents.map((agent) => ({ agent, contract, file: fileFor(agent) }));
}

/** The outputs that the step asks for under the run's modifiers. */
export const stepOutputs = (step: WorkflowStep, state: WorkflowState): StepOutput[] =>
  outputsOfAgents(step, enabledAgents(step, state));
