// Tells a driver (`strut loop`, or the agent that follows /run-strut) what to do next. Only the engine knows the order.

import type { Project } from '../project/project.ts';
import { type ActiveRun, loadActiveRun } from './active-run.ts';
import { contractSchemaPath } from './contracts/pipeline-files.ts';
import type { WorkflowState } from './machine/state.ts';
import { enabledAgents, stepOutputs } from './outputs.ts';
import { filesForPattern } from './requirements/approved-files.ts';
import { SPEC_PLACEHOLDER } from './requirements/patterns.ts';
import type { UnmetRequirement } from './requirements/requirements.ts';
import type { WorkflowRun } from './workflow-run.ts';

export interface AgentAssignment {
  name: string;
  model?: string;
  output?: string;
  schema?: string;
}

/** Who acts next: a subagent, the engine, the driver itself (`work`) or a person. */
type Actor = 'agent' | 'engine' | 'work' | 'person' | 'halted' | 'paused';

export type StepInstruction = Awaited<ReturnType<typeof stepInstruction>>;

export type NextInstruction =
  StepInstruction | { state: 'finished'; workflow: string; results: string[] } | { state: 'none' };

function whoActs({ stored: { state }, currentStep }: ActiveRun, missing: UnmetRequirement[]): Actor {
  if (state.halt) return 'halted';
  if (state.pausedAfter) return 'paused';
  if (missing.some(({ awaitsPerson }) => awaitsPerson)) return 'person';
  if (enabledAgents(currentStep, state).length) return 'agent';
  return currentStep.run || !missing.length ? 'engine' : 'work';
}

const personsRemarks = ({ reopenings = [], decisions = [] }: WorkflowState): string[] => [
  ...reopenings.flatMap(({ by, reason }) => (by === 'person' ? reason : [])),
  ...decisions.flatMap(({ approved, remark }) => (approved && remark) || []),
];

function lastQuestion({ reopenings = [], visits }: WorkflowState): string | undefined {
  const asked = reopenings.at(-2);
  return asked &&
    asked.by !== 'person' &&
    asked.at >= (visits.at(-1)?.endedAt ?? 0) &&
    /^(BLOCKED|QUESTION):/.test(asked.reason)
    ? asked.reason
    : undefined;
}

/** What `next` says when no run is under way. */
export function endedInstruction({ store, root }: Project): NextInstruction {
  const run = store.runs.read<WorkflowRun>(root, 'finished');
  const results = [...new Set(run?.state.visits.flatMap(({ result }) => result ?? []))];
  return run ? { state: 'finished', workflow: run.workflow.name, results } : { state: 'none' };
}

export async function nextInstruction(project: Project): Promise<NextInstruction> {
  const activeRun = await loadActiveRun(project);
  return activeRun ? stepInstruction(activeRun) : endedInstruction(project);
}

export async function stepInstruction(activeRun: ActiveRun) {
  const { currentStep, task, stored } = activeRun;
  const { state, workflow } = stored;
  const inspector = activeRun.inspector();
  // In a step that only the engine does, its actions will meet the completion requirements, so do not list them.
  const isEngineOnly = currentStep.run && !currentStep.agent;
  const missing = await (isEngineOnly ? activeRun.blockers() : activeRun.unmetRequirements());
  const outputs = stepOutputs(currentStep, state);
  const agents = enabledAgents(currentStep, state).map(({ name, model }): AgentAssignment => {
    const output = outputs.find(({ agent }) => agent?.name === name);
    return { name, model, output: output?.file, schema: output && contractSchemaPath(output.contract) };
  });
  const pausedStep = workflow.steps.find(({ id }) => id === state.pausedAfter);
  const usesSpec = JSON.stringify(currentStep).includes(SPEC_PLACEHOLDER) || currentStep.completion?.require_spec;
  const [spec] = usesSpec ? await inspector.resolvePatterns([SPEC_PLACEHOLDER]) : [];
  const inputs = await inspector.resolvePatterns(currentStep.inputs);
  const reopening = state.reopenings?.at(-1);
  const isReopened = reopening?.step === currentStep.id && reopening.at >= (state.visits.at(-1)?.endedAt ?? 0);
  return {
    state: whoActs(activeRun, missing),
    workflow: workflow.name,
    step: currentStep.id,
    name: activeRun.step.name,
    description: currentStep.description,
    task,
    modifiers: state.modifiers ?? [],
    agents,
    inputs: inputs.flatMap((pattern) => filesForPattern(inspector, pattern)),
    /** The spec's folder. */
    spec,
    reopened: isReopened ? reopening : undefined,
    /** What the person has asked for since the start. A reviewer who did not know would fail it as out of scope. */
    remarks: personsRemarks(state).filter((remark) => !(isReopened && remark === reopening.reason)),
    /** The question or the objection that the person has just answered. */
    answered: isReopened && reopening.by === 'person' ? lastQuestion(state) : undefined,
    /** For `paused`: what the last step wrote. */
    written:
      pausedStep &&
      (pausedStep.completion?.require_contract
        ? stepOutputs(pausedStep, state).map(({ file }) => file)
        : (await inspector.changedFiles()).map(({ path }) => path)),
    missing,
    next: activeRun.completeInstruction,
  };
}
