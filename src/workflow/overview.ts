// What `status`, `list` and `validate` find, as data.
import { resolve } from 'node:path';
import { BadInput } from '../base/errors.ts';
import { statOf } from '../base/files.ts';
import type { Problem } from '../base/problem.ts';
import { InvalidFile } from '../parsing/yaml-file.ts';
import type { Project } from '../project/project.ts';
import { activate, activeRun } from './active-run.ts';
import { catalog, entriesNamed, type Origin, tryLoading } from './definition/catalog.ts';
import type { Reopening } from './machine/machine.ts';
import { planOf } from './machine/plan.ts';
import type { Run } from './run.ts';

export interface StepReport {
  id: string;
  name: string;
  description?: string;
  task?: string;
  /** `skipped` is a step whose `when` does not hold. */
  state: 'done' | 'current' | 'pending' | 'skipped';
}

export interface RunReport {
  state: 'running' | 'finished';
  workflow: string;
  file: string;
  startedAt: string;
  branch?: string;
  /** The current step's id. */
  step?: string;
  modifiers: string[];
  steps: StepReport[];
  /** Why the current step is being done again. */
  reopened?: Reopening;
  missing: Problem[];
  /** The instruction that ends the current step. */
  next?: string;
}

export type Status = RunReport | { state: 'none' };

export async function statusOf(project: Project): Promise<Status> {
  const { runs } = project.workspace.store;
  await (await activeRun(project))?.adoptBranch();
  const stored = runs.read<Run>(project.root) ?? runs.read<Run>(project.root, 'finished');
  if (!stored) return { state: 'none' };
  const running = await activate(project, stored);
  const { workflow, state } = running?.stored ?? stored;
  const plan = planOf(workflow, state);
  const current = plan.find(({ isOn, isDone }) => isOn && !isDone);
  return {
    state: running ? 'running' : 'finished',
    workflow: stored.workflow.name,
    file: stored.file,
    startedAt: new Date(stored.state.startedAt).toISOString(),
    branch: running ? running.branch : stored.branch,
    step: running?.step.id,
    modifiers: state.modifiers ?? [],
    steps: plan.map((place) => {
      const { id, name = id, description } = place.step;
      const standing = place.isDone ? 'done' : place === current ? 'current' : place.isOn ? 'pending' : 'skipped';
      return { id, name, description, task: place.task?.id, state: standing };
    }),
    reopened: stored.state.reopenings?.slice(-1).find(({ step }) => step === running?.step.id),
    missing: (await running?.missing()) ?? [],
    next: running?.completing,
  };
}

export interface Listing {
  name: string;
  origin: Origin;
  file: string;
  description?: string;
  steps: string[];
  errors: string[];
}

/** The workflows that `start` can reach, less those that another of the same name overrides. */
export function listWorkflows(project: Project): Listing[] {
  const entries = catalog(project);
  const reaches = (name: string, file: string) => entriesNamed(entries, name).some((found) => found.file === file);
  return entries.flatMap(({ origin, file, loaded, ...entry }): Listing[] => {
    const name = [entry.name, entry.stem].find((candidate) => reaches(candidate, file));
    if (!name) return [];
    if (loaded instanceof InvalidFile) return [{ name, origin, file, steps: [], errors: errorsOf(loaded) }];
    return [
      { name, origin, file, description: loaded.description, steps: loaded.steps.map(({ id }) => id), errors: [] },
    ];
  });
}

export interface Validation {
  file: string;
  valid: boolean;
  errors: string[];
}

const errorsOf = (loaded: unknown): string[] => (loaded instanceof InvalidFile ? loaded.message.split('\n') : []);

/** Checks one file, or the workflow of that name, or with no target every workflow. */
export function validateWorkflows(project: Project, target?: string): Validation[] {
  const file = target && resolve(project.workspace.caller.cwd, target);
  const named = () => (target ? entriesNamed(catalog(project), target) : catalog(project));
  const checked = file && statOf(file)?.isFile() ? [{ file, loaded: tryLoading(project, file) }] : named();
  if (checked.length === 0) throw new BadInput(`${target} is neither a file nor the name of a workflow.`);
  return checked.map(({ file, loaded }) => ({
    file,
    valid: !(loaded instanceof InvalidFile),
    errors: errorsOf(loaded),
  }));
}
