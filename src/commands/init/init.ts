import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import type { GateDefinition } from '../../engine/gate.ts';
import type { Project } from '../../project/project.ts';
import { ancestors, entryExists, isWithin, relativePosixPath, resolveRealPath, statOf } from '../../shared/files.ts';
import { planDefaultFiles } from './default-files.ts';
import { planGitHooks } from './git-hooks/git-hooks.ts';
import { KIT_MODES, planKit } from './kit/kit.ts';
import { type InitChange, type InitResult, type PlannedFile, withWriteErrorAdvice } from './plan.ts';

export interface InitOptions {
  kit?: boolean;
  gitHooks?: boolean;
  dryRun?: boolean;
}

/** Why the file cannot safely be written, if there is a reason. */
function obstacleTo(root: string, file: string): string | undefined {
  const real = resolveRealPath(file);
  if (!isWithin(root, real)) return `a symbolic link resolves it to ${real}, outside the project`;
  const folder = [...ancestors(dirname(file))].find(entryExists) ?? root;
  return statOf(folder)?.isDirectory() ? undefined : `${relativePosixPath(root, folder)} is not a folder`;
}

function changeFor(root: string, plan: PlannedFile): InitChange {
  const { path, purpose, content, extendedContent, adds, todo } = plan;
  const file = join(root, path);
  const unchanged = (action: 'keep' | 'skip', note = todo) => ({ path, purpose, action, todo: note, apply() {} });
  if (plan.skipped) return unchanged('skip');
  if (!extendedContent && (content === undefined || entryExists(file))) return unchanged('keep');
  const obstacle = obstacleTo(root, file);
  if (obstacle) return unchanged('skip', `${path} was skipped: ${obstacle}.`);
  const write = () => {
    mkdirSync(dirname(file), { recursive: true });
    if (extendedContent) writeAtomically.sync(file, extendedContent);
    else writeFileSync(file, content ?? '', { flag: 'wx' });
  };
  const action = extendedContent ? 'extend' : 'create';
  return { path, purpose, action, adds, todo, apply: () => withWriteErrorAdvice(path, write) };
}

/** Adds the files that the project lacks, and overwrites nothing. Bad input is found before anything is written. */
export async function initProject(project: Project, gates: readonly GateDefinition[], options: InitOptions) {
  const { kit, gitHooks, dryRun = false } = options;
  const plans = await planDefaultFiles(project, gates, kit ? KIT_MODES : {});
  if (kit) plans.push(...(await planKit(project)));
  const hookChanges = gitHooks ? await planGitHooks(project) : [];
  const result: InitResult = { root: project.root, dryRun, files: [] };
  async function carryOut({ apply, ...file }: InitChange): Promise<void> {
    const created = !dryRun && file.action === 'create';
    if (created || (!dryRun && file.action === 'extend')) {
      await apply();
      await project.audit({ kind: 'init', summary: `${created ? 'created' : 'added to'} ${file.path}` });
    }
    result.files.push({ ...file, created });
  }
  // Each file is looked at only once the earlier ones are written, since a link may make two of them the same file.
  for (const plan of plans) await carryOut(changeFor(project.root, plan));
  for (const change of hookChanges) await carryOut(change);
  return result;
}
