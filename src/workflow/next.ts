// What a driver is to do now. Order and budgets live in the engine, so a driver needs nothing else.
import type { Problem } from '../base/problem.ts';
import type { Project } from '../project/project.ts';
import { type ActiveRun, activeRun } from './active-run.ts';
import { schemaFileOf } from './contracts/pipeline-files.ts';
import type { Reopening, RunTask } from './machine/machine.ts';
import { agentsOf, outputsOf } from './outputs.ts';
import { filesNamed } from './requirements/approved-files.ts';
import type { Unmet } from './requirements/requirements.ts';
import type { Run } from './run.ts';

export interface Assignment {
  name: string;
  model?: string;
  output?: string;
  schema?: string;
}

export interface Instruction {
  /** Who moves: a subagent, the engine, the driver itself, or a person. */
  state: 'agent' | 'engine' | 'work' | 'person' | 'halted' | 'paused';
  workflow: string;
  step: string;
  name: string;
  description?: string;
  task?: RunTask;
  modifiers: string[];
  agents: Assignment[];
  inputs: string[];
  /** The spec's folder. */
  spec?: string;
  reopened?: Reopening;
  /** For `paused`: what the last step wrote. */
  written?: string[];
  missing: Problem[];
  next: string;
}

export type Next = Instruction | { state: 'finished'; workflow: string; results: string[] } | { state: 'none' };

function mover({ stored: { state }, current }: ActiveRun, missing: Unmet[]): Instruction['state'] {
  if (state.halt) return 'halted';
  if (state.pausedAfter) return 'paused';
  if (missing.some(({ awaitsPerson }) => awaitsPerson)) return 'person';
  if (agentsOf(current, state).length) return 'agent';
  return current.run || !missing.length ? 'engine' : 'work';
}

function finished({ workspace, root }: Project): Next {
  const run = workspace.store.runs.read<Run>(root, 'finished');
  const results = [...new Set(run?.state.visits.flatMap(({ result }) => result ?? []))];
  return run ? { state: 'finished', workflow: run.workflow.name, results } : { state: 'none' };
}

export async function nextOf(project: Project): Promise<Next> {
  const running = await activeRun(project);
  if (!running) return finished(project);
  const { current, task, stored } = running;
  const { state, workflow } = stored;
  const observer = running.observer();
  // What the engine's own actions are about to supply is not for anyone else to do.
  const missing = await (current.run && !current.agent ? running.blockers() : running.missing());
  const outputs = outputsOf(current, state);
  const agents = agentsOf(current, state).map(({ name, model }): Assignment => {
    const output = outputs.find(({ agent }) => agent?.name === name);
    return { name, model, output: output?.file, schema: output && schemaFileOf(output.contract) };
  });
  const pausedStep = workflow.steps.find(({ id }) => id === state.pausedAfter);
  const spec =
    JSON.stringify(current).includes('{spec}') || current.completion?.require_spec
      ? (await observer.resolve(['{spec}']))[0]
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
    inputs: (await observer.resolve(current.inputs)).flatMap((pattern) => filesNamed(observer, pattern)),
    spec,
    reopened:
      lastReopening?.step === current.id && lastReopening.at >= (state.visits.at(-1)?.endedAt ?? 0)
        ? lastReopening
        : undefined,
    written:
      pausedStep &&
      (pausedStep.completion?.require_contract
        ? outputsOf(pausedStep, state).map(({ file }) => file)
        : (await observer.changed()).map(({ path }) => path)),
    missing,
    next: running.completing,
  };
}
