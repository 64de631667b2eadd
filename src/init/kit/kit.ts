import { join } from 'node:path';
import { claudeDir } from '../../base/caller.ts';
import { BadInput, Refused } from '../../base/errors.ts';
import { realLocation } from '../../base/files.ts';
import type { Project } from '../../project/project.ts';
import type { PlannedFile } from '../plan.ts';
import type { Modes } from '../policy-template.ts';
import { planCopies } from './files.ts';
import { planGitignore } from './gitignore.ts';
import { planAgents, planClaude } from './instructions.ts';
import { planPermissions } from './permissions.ts';
import { survey } from './survey.ts';

export const KIT_MODES: Modes = { docs: 'block' };

export async function planKit(project: Project): Promise<PlannedFile[]> {
  const { root, loaded, workspace } = project;
  if (loaded.broken) throw new BadInput(loaded.broken.cause);
  if (realLocation(join(root, '.claude')) === realLocation(claudeDir(workspace.caller.env)))
    throw new Refused(`In ${root}, the kit's rules would apply to every project. Next: run this in a project's folder`);

  const found = await survey(project);
  return [
    { purpose: 'commands and layout, for every agent', ...planAgents(project, found) },
    { purpose: 'instructions for Claude Code', ...planClaude(project) },
    ...planCopies(),
    { purpose: 'permissions', ...planPermissions(project, found) },
    { purpose: 'ignored files', ...(await planGitignore(project, found)) },
  ];
}
