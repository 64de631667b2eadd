// The lines that both the orientation and WORKING_STATE.md have.
import type { Project } from '../../src/project/project.ts';
import { loadActiveRun } from '../../src/workflow/active-run.ts';
import { maskAndTruncate } from './truncate.ts';

export const branchLines = async ({ checkout }: Project): Promise<string[]> => {
  if (!checkout) return [];
  const { name, isProtected } = await checkout.branch();
  return [
    `Branch: ${name ? await maskAndTruncate(name, 150) : 'none, HEAD is detached'}${isProtected ? ' (protected)' : ''}`,
  ];
};

export const workflowLines = async (project: Project): Promise<string[]> => {
  const run = await loadActiveRun(project);
  if (!run) return [];
  return [
    `Workflow: ${await maskAndTruncate(run.name, 60)}, at step ${await maskAndTruncate(run.step.id, 60)} (\`strut-workflow status\`)`,
  ];
};
