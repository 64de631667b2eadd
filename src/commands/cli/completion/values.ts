// The values that depend on the project.
import { builtInGates } from '../../../../modules/index.ts';
import { loadProjectGates } from '../../../engine/custom-gates/project-gates.ts';
import type { Project } from '../../../project/project.ts';
import { loadActiveRun } from '../../../workflow/active-run.ts';
import { Backlog } from '../../../workflow/claims/backlog.ts';
import { listWorkflows } from '../../../workflow/overview.ts';
import { DECISIONS } from '../log-filter.ts';

export type CompletionCandidate = [word: string, about?: string];
type Source = (project: Project) => Promise<CompletionCandidate[]>;

const gates: Source = async (project) =>
  (await loadProjectGates(project, builtInGates))
    .filter(({ check }) => check)
    .map(({ id, description }) => [id, description]);

const ownModules: Source = async (project) =>
  (await loadProjectGates(project, builtInGates))
    .filter(({ custom: own }) => own?.kind === 'module')
    .map(({ id }) => [id]);

const decisions: Source = async () => DECISIONS.map((word) => [word]);

const workflows: Source = async (project) => listWorkflows(project).map(({ name, description }) => [name, description]);

const steps: Source = async (project) =>
  (await loadActiveRun(project))?.stored.workflow.steps.map(({ id, name }) => [id, name]) ?? [];

const tasks: Source = async (project) =>
  (await Backlog.read(project))?.tasks.filter(({ state }) => state !== 'done').map(({ id, title }) => [id, title]) ??
  [];

/** Each is tried on a command and the name of its argument or value, as in `tasks claim <id>`. */
const SOURCES: [RegExp, Source][] = [
  [/<gate>|--gate /, gates],
  [/^workflow (?:start|graph) <name>|^workflow new --from /, workflows],
  [/^module test <name>/, ownModules],
  [/--decision /, decisions],
  [/<step>/, steps],
  [/^tasks \w+ <id>|^fleet \w+ <task>/, tasks],
];

export const findCandidateSource = (slot: string): Source | undefined =>
  SOURCES.find(([pattern]) => pattern.test(slot))?.[1];
