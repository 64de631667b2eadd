// Who does a step, and which file each of them owes.

import type { Agent, Step } from './definition/workflow.ts';
import type { RunState } from './machine/machine.ts';

/** Where agents hand each other files. It is kept out of git. */
export const PIPELINE = '.pipeline';

export interface Output {
  /** Absent where the engine, or anyone, writes the file. */
  agent?: Agent;
  /** From the project root. */
  file: string;
  contract: string;
}

export const isOn = ({ modifiers = [] }: RunState, wanted: string[] = []): boolean =>
  wanted.every((name) => modifiers.includes(name));

export const agentsOf = (step: Step, state: RunState): Agent[] =>
  [step.agent ?? []]
    .flat()
    .map((agent): Agent => (typeof agent === 'string' ? { name: agent } : agent))
    .filter(({ when }) => isOn(state, when));

/** `.pipeline/STEP.json` or, for a list of agents, `.pipeline/STEP.AGENT.json`. */
export function outputsOf(step: Step, state: RunState): Output[] {
  const contract = step.completion?.require_contract;
  if (!contract) return [];
  const fileOf = (...parts: string[]) =>
    `${PIPELINE}/${parts.map((part) => part.replace(/[^\p{L}\p{N}_-]/gu, '-')).join('.')}.json`;
  if (!step.agent) return [{ file: fileOf(step.id), contract }];
  const isList = Array.isArray(step.agent);
  return agentsOf(step, state).map((agent) => ({
    agent,
    contract,
    file: isList ? fileOf(step.id, agent.name) : fileOf(step.id),
  }));
}
