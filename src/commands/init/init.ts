import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeAtomically from 'write-file-atomic';
import type { GateDefinition } from '../../engine/gate.ts';
import type { Project } from '../../project/project.ts';
import { ancestors, entryExists, isWithin, relativePosixPath, resolveRealPath, statOf } from '../../shared/files.ts';
import { planDefaultFiles } from './default-files.ts';
import { planGitHooks } from './git-hooks/git-hooks.ts';
import { KIT_MODES, planKit } from './kit/kit.ts';
import { type InitFileResult, type InitResult, type PlannedFile, withWriteErrorAdvice } from './plan.ts';

export interface InitOptions {
  kit?: boolean;
  gitHooks?: boolean;
  dryRun?: boolean;
}

function obstacleTo(root: string, file: string): string | undefined {
  const real = resolveRealPath(file);
  if (!isWithin(root, real)) return `a link leads it to ${real}, outside the project`;
  const folder = [...ancestors(dirname(file))].find(entryExists) ?? root;
  return statOf(folder)?.isDirectory() ? undefined : `${relativePosixPath(root, folder)} is no folder`;
}

function decide(root: string, { path, content, extendedContent: extended, skipped, adds, todo }: PlannedFile) {
  const file = join(root, path);
  if (skipped) return { action: 'skip', todo } as const;
  if (!extended && (content === undefined || entryExists(file))) return { action: 'keep', todo } as const;
  const obstacle = obstacleTo(root, file);
  if (obstacle) return { action: 'skip', todo: `${path} was skipped: ${obstacle}.` } as const;
  return { action: extended ? 'extend' : 'create', adds, todo } as const;
}

function carryOut(root: string, { path, content = '', extendedContent: extended }: PlannedFile): void {
  const file = join(root, path);
  withWriteErrorAdvice(path, () => {
    mkdirSync(dirname(file), { recursive: true });
    if (extended) writeAtomically.sync(file, extended);
    else writeFileSync(file, content, { flag: 'wx' });
  });
}

/** Adds what the project lacks, and overwrites nothing. All is planned first, so bad input leaves it untouched. */
export async function initProject(
  project: Project,
  modules: readonly GateDefinition[],
  { kit, gitHooks, dryRun = false }: InitOptions,
): Promise<InitResult> {
  const { root } = project;
  const plans = [
    ...(await planDefaultFiles(project, modules, kit ? KIT_MODES : {})),
    ...(kit ? await planKit(project) : []),
  ];
  const hooks = gitHooks ? await planGitHooks(project) : [];
  const files: InitResult['files'] = [];
  async function note(file: InitFileResult): Promise<void> {
    const created = !dryRun && file.action === 'create';
    if (created || (!dryRun && file.action === 'extend'))
      await project.audit({ kind: 'init', summary: `${created ? 'created' : 'added to'} ${file.path}` });
    files.push({ ...file, created });
  }

  for (const plan of plans) {
    const { path, purpose } = plan;
    const decision = decide(root, plan);
    if (!dryRun && ['create', 'extend'].includes(decision.action)) carryOut(root, plan);
    await note({ path, purpose, ...decision });
  }
  for (const { apply, ...file } of hooks) {
    if (!dryRun) await apply();
    await note(file);
  }
  return { root, dryRun, files };
}
