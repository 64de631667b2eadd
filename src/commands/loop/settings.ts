// Applies the policy's `loop` section to the `loop` workflow.

import type { Project } from '../../project/project.ts';
import { didYouMean } from '../../shared/did-you-mean.ts';
import { BadInput } from '../../shared/errors.ts';
import { findWorkflow } from '../../workflow/definition/catalog.ts';
import type { Workflow, WorkflowStep } from '../../workflow/definition/workflow.ts';
import { agentsOf } from '../../workflow/outputs.ts';

const GATES = ['spec', 'plan', 'premerge'] as const;

export function loopModifiers({ policy }: Project): Record<string, boolean> {
  const { require_human_gates, open_pr, pr_draft } = policy.loop;
  const gates = GATES.map((gate) => [`gate_${gate}`, require_human_gates.includes(gate)]);
  return { ...Object.fromEntries(gates), open_pr, draft: pr_draft };
}

/** The `loop` workflow, with the limits and models that the policy sets. */
export function loadLoopWorkflow(project: Project): { workflow: Workflow; file: string } {
  const { workflow, file } = findWorkflow(project, 'loop');
  const { models, max_iterations, cost_ceiling_usd, max_minutes } = project.policy.loop;
  const stages = workflow.steps.flatMap(({ id, agent }) => (agent ? [id] : []));
  const unknown = Object.keys(models).find((stage) => !stages.includes(stage));
  if (unknown)
    throw new BadInput(
      `\`loop.models\` names ${unknown}.${didYouMean(unknown, stages)} The stages are ${stages.join(', ')}.`,
    );
  function withModel(step: WorkflowStep): WorkflowStep {
    const model = models[step.id];
    if (!model || !step.agent) return step;
    const agents = agentsOf(step).map((agent) => ({ ...agent, model }));
    return { ...step, agent: Array.isArray(step.agent) ? agents : agents[0] };
  }
  const fromPolicy = { iterations: max_iterations, cost_usd: cost_ceiling_usd, minutes: max_minutes };
  const limits = { no_progress: 1, ...workflow.limits, ...fromPolicy };
  const forbid = [...(workflow.forbid ?? []), ...(project.policy.loop.open_pr ? [] : ['git push'])];
  return { file, workflow: { ...workflow, limits, forbid, steps: workflow.steps.map(withModel) } };
}

/** A resumed loop keeps its steps, and takes its limits, models and forbidden commands from the policy as it now is. */
export function withCurrentSettings(project: Project, stored: Workflow): Workflow {
  const { limits, forbid, steps } = loadLoopWorkflow(project).workflow;
  function withModels(step: WorkflowStep): WorkflowStep {
    const current = steps.find(({ id }) => id === step.id);
    const names = (it: WorkflowStep) =>
      agentsOf(it)
        .map(({ name }) => name)
        .join();
    return current && names(current) === names(step) ? { ...step, agent: current.agent } : step;
  }
  return { ...stored, limits, forbid, steps: stored.steps.map(withModels) };
}
