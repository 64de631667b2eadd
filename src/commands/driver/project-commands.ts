// The command lines by which a run reaches the project's code, its repository and its remote.

import { posix } from 'node:path';
import { CHECK_KINDS, type CheckKind } from '../../project/policy/checks-schema.ts';
import type { Project } from '../../project/project.ts';
import { loadCheckableCode } from '../../workflow/checks/checkable-code.ts';
import { Checks } from '../../workflow/checks/checks.ts';
import { findFormatter } from '../../workflow/checks/find-commands.ts';
import type { StepActionName, WorkflowStep } from '../../workflow/definition/workflow.ts';

const GIT_COMMANDS: Partial<Record<StepActionName, string[]>> = {
  commit: ['git commit'],
  'open-pr': ['git push', 'gh pr create'],
};

async function checkCommands(project: Project, kinds: readonly CheckKind[]): Promise<string[]> {
  const checks = new Checks(project);
  const found = await Promise.all([...new Set(kinds)].map((kind) => checks.commandsFor(kind)));
  return [...new Set(found.flat().map(({ command }) => command))];
}

export function checkKindsOf({ run, completion = {} }: WorkflowStep): CheckKind[] {
  const actions = [run].flat();
  const { require_checks = [], require_failing, require_proof } = completion;
  const checks: CheckKind[] = [...require_checks, ...(require_failing || require_proof ? ['test' as const] : [])];
  return [...(actions.includes('checks') ? checks : []), ...(actions.includes('spec-lint') ? ['fmt' as const] : [])];
}

/** The formatter of each type of file that the project has, without the file. */
async function formatterCommands(project: Project): Promise<string[]> {
  const code = await loadCheckableCode(project);
  const samples = new Map([...code.version.files.keys()].map((path) => [posix.extname(path), path]));
  const found = await Promise.all(
    [...samples.values()].map((path) => findFormatter(code.folders(), project.policy, path)),
  );
  return found.flatMap((formatter) => formatter?.command.replace(/ '?\.\/.*/, '') ?? []);
}

/** The ways in which an agent would type a command. strut has the project's own programs on PATH, and an agent has not. */
function spellingsOf(command: string): string[] {
  const [, runner, module] = /^(.*?)python3 -m (.+)/.exec(command) ?? [];
  if (module) return ['python3 -m ', 'python -m ', ''].map((lead) => runner + lead + module);
  if (/^(prettier|biome|tsc|vue-tsc)\b/.test(command)) return [`npx ${command.replace(/ --.*/, '')}`];
  return [command, command.replace(/^(npm|pnpm|yarn) run test$/, '$1 test')];
}

/** How the lines start that run the project's checks or its formatter, on any of its files. */
export async function agentCommandPrefixes(project: Project): Promise<string[]> {
  const lines = [...(await checkCommands(project, CHECK_KINDS)), ...(await formatterCommands(project))];
  // The client matches each command of a line by itself, and its rules cannot hold brackets or commas.
  const commands = lines.flatMap((line) => line.split(/\s*&&\s*/)).filter((line) => /^[\w ./:=@-]+$/.test(line));
  return [...new Set(commands.map((line) => line.replace(/ \.(\/\.\.\.)?$/, '')).flatMap(spellingsOf))];
}

/** What the actions of these steps run. */
export async function commandsOfSteps(project: Project, steps: WorkflowStep[]): Promise<string[]> {
  const git = steps.flatMap(({ run = [] }) => [run].flat().flatMap((action) => GIT_COMMANDS[action] ?? []));
  return [...(await checkCommands(project, steps.flatMap(checkKindsOf))), ...new Set(git)];
}
