import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { codeOf, messageOf, Refused } from '../base/errors.ts';
import { ancestors, isLink, isWithin, pathFrom, realLocation, statOf } from '../base/files.ts';
import type { Module } from '../engine/api.ts';
import type { Project } from '../project/project.ts';
import { KIT_MODES, planKit } from './kit/kit.ts';
import type { PlannedFile } from './plan.ts';
import { planStarters } from './starters.ts';

export interface InitOptions {
  kit?: boolean;
  dryRun?: boolean;
}

export type Action = 'create' | 'extend' | 'keep' | 'skip';

export interface Initialised {
  root: string;
  dryRun: boolean;
  files: { path: string; purpose: string; action: Action; created: boolean; adds?: string[]; todo?: string }[];
}

/** A dangling link has the name too. */
const isTaken = (path: string): boolean => isLink(path) || statOf(path) !== undefined;

function obstacleTo(root: string, file: string): string | undefined {
  const real = realLocation(file);
  if (!isWithin(root, real)) return `a link leads it to ${real}, outside the project`;
  const folder = [...ancestors(dirname(file))].find(isTaken) ?? root;
  return statOf(folder)?.isDirectory() ? undefined : `${pathFrom(root, folder)} is no folder`;
}

function decide(root: string, { path, content, extended, skipped, adds, todo }: PlannedFile) {
  const file = join(root, path);
  if (skipped) return { action: 'skip', todo } as const;
  if (!extended && (content === undefined || isTaken(file))) return { action: 'keep', todo } as const;
  const obstacle = obstacleTo(root, file);
  if (obstacle) return { action: 'skip', todo: `${path} was skipped: ${obstacle}.` } as const;
  return { action: extended ? 'extend' : 'create', adds, todo } as const;
}

function carryOut(root: string, { path, content = '', extended }: PlannedFile): void {
  const file = join(root, path);
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (extended) writeFileAtomic.sync(file, extended);
    else writeFileSync(file, content, { flag: 'wx' });
  } catch (error) {
    if (!codeOf(error)) throw error;
    throw new Refused(`${path} cannot be written: ${messageOf(error)}. Next: fix that, then run this command again`);
  }
}

/** Adds what the project lacks, and overwrites nothing. All is planned first, so bad input leaves it untouched. */
export async function initProject(
  project: Project,
  modules: readonly Module[],
  { kit, dryRun = false }: InitOptions,
): Promise<Initialised> {
  const { root } = project;
  const plans = [
    ...(await planStarters(project, modules, kit ? KIT_MODES : {})),
    ...(kit ? await planKit(project) : []),
  ];
  const files: Initialised['files'] = [];
  for (const plan of plans) {
    const { path, purpose } = plan;
    const decision = decide(root, plan);
    const created = !dryRun && decision.action === 'create';
    if (created || (!dryRun && decision.action === 'extend')) {
      carryOut(root, plan);
      await project.audit({ kind: 'init', summary: `${created ? 'created' : 'added to'} ${path}` });
    }
    files.push({ path, purpose, created, ...decision });
  }
  return { root, dryRun, files };
}
