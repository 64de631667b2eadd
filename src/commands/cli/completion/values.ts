// Completion candidates that depend on the project: gates, workflows, steps and tasks.
import { builtInGates } from '../../../../modules/index.ts';
import { loadProjectGates } from '../../../engine/custom-gates/project-gates.ts';
import type { Project } from '../../../project/project.ts';
import { loadActiveRun } from '../../../workflow/active-run.ts';
import { Backlog } from '../../../workflow/claims/backlog.ts';
import { listWorkflows } from '../../../workflow/overview.ts';
import { DECISIONS } from '../log-filter.ts';

export type Candidate = [word: string, description?: string];
type Source = (project: Project) => Promise<Candidate[]>;

const gates: Source = async (project) =>
  (await loadProjectGates(project, builtInGates))
    .filter(({ check }) => check)
    .map(({ id, description }) => [id, description]);

const customModules: Source = async (project) =>
  (await loadProjectGates(project, builtInGates)).filter((it) => it.custom?.kind === 'module').map(({ id }) => [id]);

const workflows: Source = async (project) => listWorkflows(project).map(({ name, description }) => [name, description]);

const steps: Source = async (project) =>
  (await loadActiveRun(project))?.stored.workflow.steps.map(({ id, name }) => [id, name]) ?? [];

const tasks: Source = async (project) =>
  (await Backlog.read(project))?.tasks.filter(({ state }) => state !== 'done').map(({ id, title }) => [id, title]) ??
  [];

/** Each pattern is matched against a command and the name of its argument or value, as in `tasks claim <id>`. */
const SOURCES: [RegExp, Source][] = [
  [/[<[]gate[>\]]|--gate /, gates],
  [/^workflow (?:start|graph) <name>|^workflow new --from /, workflows],
  [/^module test <name>/, customModules],
  [/--decision /, async () => DECISIONS.map((word) => [word])],
  [/<step>/, steps],
  [/^tasks \w+ <id>|^fleet \w+ <task>/, tasks],
];

export const findCandidateSource = (slot: string): Source | undefined =>
  SOURCES.find(([pattern]) => pattern.test(slot))?.[1];
