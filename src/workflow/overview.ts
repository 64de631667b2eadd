// The data behind `strut-workflow status`, `list` and `validate`.
import { resolve } from 'node:path';
import type { Project } from '../project/project.ts';
import { BadInput } from '../shared/errors.ts';
import { statOf } from '../shared/files.ts';
import { InvalidFile } from '../shared/parsing/yaml-file.ts';
import { loadActiveRun, toActiveRun } from './active-run.ts';
import { listWorkflowFiles, tryLoadWorkflow, type WorkflowOrigin, workflowFilesNamed } from './definition/catalog.ts';
import { planSteps } from './machine/plan.ts';
import { readLatestRun, type WorkflowRun } from './workflow-run.ts';

export type WorkflowRunStatus = Awaited<ReturnType<typeof runStatus>>;
export type WorkflowStatus = WorkflowRunStatus | { state: 'none' };

export async function workflowStatus(project: Project): Promise<WorkflowStatus> {
  await (await loadActiveRun(project))?.adoptBranch();
  const stored = readLatestRun(project);
  return stored ? runStatus(project, stored) : { state: 'none' };
}

async function runStatus(project: Project, stored: WorkflowRun) {
  const activeRun = await toActiveRun(project, stored);
  const { workflow, state } = activeRun?.stored ?? stored;
  const plan = planSteps(workflow, state);
  const current = plan.find(({ isEnabled, isDone }) => isEnabled && !isDone);
  return {
    state: activeRun ? ('running' as const) : ('finished' as const),
    workflow: stored.workflow.name,
    file: stored.file,
    startedAt: new Date(stored.state.startedAt).toISOString(),
    branch: activeRun ? activeRun.branch : stored.branch,
    step: activeRun?.step.id,
    modifiers: state.modifiers ?? [],
    steps: plan.map((planned) => {
      const { id, name = id, description } = planned.step;
      const upcoming = planned === current ? 'current' : planned.isEnabled ? 'pending' : 'skipped';
      return { id, name, description, task: planned.task?.id, state: planned.isDone ? 'done' : upcoming } as const;
    }),
    reopened: stored.state.reopenings?.slice(-1).find(({ step }) => step === activeRun?.step.id),
    missing: (await activeRun?.unmetRequirements()) ?? [],
    next: activeRun?.completeInstruction,
  };
}

export interface WorkflowListItem {
  name: string;
  origin: WorkflowOrigin;
  file: string;
  description?: string;
  steps: string[];
  errors: string[];
}

/** The workflows that `start` can find by name. One that is overridden by another of the same name is left out. */
export function listWorkflows(project: Project): WorkflowListItem[] {
  const entries = listWorkflowFiles(project);
  const isReachable = (name: string, file: string) =>
    workflowFilesNamed(entries, name).some((found) => found.file === file);
  return entries.flatMap(({ origin, file, loaded, ...entry }): WorkflowListItem[] => {
    const name = [entry.name, entry.stem].find((candidate) => isReachable(candidate, file));
    if (!name) return [];
    if (loaded instanceof InvalidFile) return [{ name, origin, file, steps: [], errors: errorsOf(loaded) }];
    const steps = loaded.steps.map(({ id }) => id);
    return [{ name, origin, file, description: loaded.description, steps, errors: [] }];
  });
}

export type WorkflowValidation = ReturnType<typeof validateWorkflows>[number];

const errorsOf = (loaded: unknown): string[] => (loaded instanceof InvalidFile ? loaded.message.split('\n') : []);

/** Checks one file, or the workflow of that name, or with no target every workflow. */
export function validateWorkflows(project: Project, target?: string) {
  const file = target && resolve(project.caller.cwd, target);
  const named = () => (target ? workflowFilesNamed(listWorkflowFiles(project), target) : listWorkflowFiles(project));
  const checked = file && statOf(file)?.isFile() ? [{ file, loaded: tryLoadWorkflow(project, file) }] : named();
  if (checked.length === 0) throw new BadInput(`${target} is neither a file nor the name of a workflow.`);
  return checked.map(({ file, loaded }) => ({
    file,
    valid: !(loaded instanceof InvalidFile),
    errors: errorsOf(loaded),
  }));
}
