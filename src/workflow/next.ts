// What a driver is to do now. Order and budgets live in the engine, so a driver needs nothing else.

import type { Project } from '../project/project.ts';
import type { Problem } from '../shared/problem.ts';
import { type ActiveRun, loadActiveRun } from './active-run.ts';
import { contractSchemaPath } from './contracts/pipeline-files.ts';
import type { RunTask, StepReopening } from './machine/state.ts';
import { enabledAgents, stepOutputs } from './outputs.ts';
import { filesForPattern } from './requirements/approved-files.ts';
import type { UnmetRequirement } from './requirements/requirements.ts';
import type { WorkflowRun } from './workflow-run.ts';

export interface AgentAssignment {
  name: string;
  model?: string;
  output?: string;
  schema?: string;
}

export interface StepInstruction {
  /** Who moves: a subagent, the engine, the driver itself, or a person. */
  state: 'agent' | 'engine' | 'work' | 'person' | 'halted' | 'paused';
  workflow: string;
  step: string;
  name: string;
  description?: string;
  task?: RunTask;
  modifiers: string[];
  agents: AgentAssignment[];
  inputs: string[];
  /** The spec's folder. */
  spec?: string;
  reopened?: StepReopening;
  /** For `paused`: what the last step wrote. */
  written?: string[];
  missing: Problem[];
  next: string;
}

export type NextInstruction =
  StepInstruction | { state: 'finished'; workflow: string; results: string[] } | { state: 'none' };

function mover(
  { stored: { state }, currentStep: current }: ActiveRun,
  missing: UnmetRequirement[],
): StepInstruction['state'] {
  if (state.halt) return 'halted';
  if (state.pausedAfter) return 'paused';
  if (missing.some(({ awaitsPerson }) => awaitsPerson)) return 'person';
  if (enabledAgents(current, state).length) return 'agent';
  return current.run || !missing.length ? 'engine' : 'work';
}

function finished({ store, root }: Project): NextInstruction {
  const run = store.runs.read<WorkflowRun>(root, 'finished');
  const results = [...new Set(run?.state.visits.flatMap(({ result }) => result ?? []))];
  return run ? { state: 'finished', workflow: run.workflow.name, results } : { state: 'none' };
}

export async function nextInstruction(project: Project): Promise<NextInstruction> {
  const running = await loadActiveRun(project);
  if (!running) return finished(project);
  const { currentStep: current, task, stored } = running;
  const { state, workflow } = stored;
  const observer = running.inspector();
  // What the engine's own actions are about to supply is not for anyone else to do.
  const missing = await (current.run && !current.agent ? running.blockers() : running.unmetRequirements());
  const outputs = stepOutputs(current, state);
  const agents = enabledAgents(current, state).map(({ name, model }): AgentAssignment => {
    const output = outputs.find(({ agent }) => agent?.name === name);
    return { name, model, output: output?.file, schema: output && contractSchemaPath(output.contract) };
  });
  const pausedStep = workflow.steps.find(({ id }) => id === state.pausedAfter);
  const spec =
    JSON.stringify(current).includes('{spec}') || current.completion?.require_spec
      ? (await observer.resolvePatterns(['{spec}']))[0]
      : undefined;
  const lastReopening = state.reopenings?.at(-1);
  return {
    state: mover(running, missing),
    workflow: workflow.name,
    step: current.id,
    name: running.step.name,
    description: current.description,
    task,
    modifiers: state.modifiers ?? [],
    agents,
    inputs: (await observer.resolvePatterns(current.inputs)).flatMap((pattern) => filesForPattern(observer, pattern)),
    spec,
    reopened:
      lastReopening?.step === current.id && lastReopening.at >= (state.visits.at(-1)?.endedAt ?? 0)
        ? lastReopening
        : undefined,
    written:
      pausedStep &&
      (pausedStep.completion?.require_contract
        ? stepOutputs(pausedStep, state).map(({ file }) => file)
        : (await observer.changedFiles()).map(({ path }) => path)),
    missing,
    next: running.completeInstruction,
  };
}
