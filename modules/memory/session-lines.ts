// The lines that both the orientation and WORKING_STATE.md have.
import type { Project } from '../../src/project/project.ts';
import { orderExemption } from '../../src/project/repo/order-exemption.ts';
import { loadActiveRun } from '../../src/workflow/active-run.ts';
import { maskAndTruncate, maskAndTruncateAll } from './truncate.ts';

export const branchLines = async ({ checkout }: Project): Promise<string[]> => {
  if (!checkout) return [];
  const { name, isProtected } = await checkout.branch();
  const shown = name ? await maskAndTruncate(name, 150) : 'none, HEAD is detached';
  return [`Branch: ${shown}${isProtected && !(await orderExemption(checkout)) ? ' (protected)' : ''}`];
};

export const workflowLines = async (project: Project): Promise<string[]> => {
  const run = await loadActiveRun(project);
  if (!run) return [];
  const [name, step] = await maskAndTruncateAll([run.name, run.step.id], 60);
  return [`Workflow: ${name}, at step ${step} (\`strut-workflow status\`)`];
};
