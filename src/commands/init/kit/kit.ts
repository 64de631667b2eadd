import { join } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { claudeDir } from '../../../shared/caller.ts';
import { BadInput, Refused } from '../../../shared/errors.ts';
import { resolveRealPath } from '../../../shared/files.ts';
import type { PlannedFile } from '../plan.ts';
import type { GateModes } from '../policy-template.ts';
import { planKitCopies } from './files.ts';
import { planGitignore } from './gitignore.ts';
import { planAgentsMd, planClaudeMd } from './instructions.ts';
import { planPermissions } from './permissions.ts';
import { detectProjectProfile } from './project-profile.ts';

/** The gates that `--kit` switches on in a new policy. */
export const KIT_MODES: GateModes = { docs: 'block' };

export async function planKit(project: Project): Promise<PlannedFile[]> {
  const { root, loadedPolicy, caller } = project;
  if (loadedPolicy.broken) throw new BadInput(loadedPolicy.broken.cause);
  if (resolveRealPath(join(root, '.claude')) === resolveRealPath(claudeDir(caller.env)))
    throw new Refused(`In ${root}, the kit's rules would apply to every project. Next: run this in a project's folder`);

  const profile = await detectProjectProfile(project);
  return [
    { purpose: 'commands and layout, for every agent', ...planAgentsMd(project, profile) },
    { purpose: 'instructions for Claude Code', ...planClaudeMd(project) },
    ...planKitCopies(),
    { purpose: 'permissions', ...planPermissions(project, profile) },
    { purpose: 'ignored files', ...(await planGitignore(project, profile)) },
  ];
}
