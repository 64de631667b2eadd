import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, Refused } from '../base/errors.ts';
import { isWithin, realLocation } from '../base/files.ts';
import type { Module } from '../engine/api.ts';
import type { Project } from '../project/project.ts';
import { STARTERS } from './starters.ts';

export interface Initialised {
  root: string;
  files: { path: string; purpose: string; created: boolean; todo?: string }[];
}

/** False if something has the name already, even a dangling link. */
function create(root: string, path: string, content: string): boolean {
  const folder = realLocation(dirname(join(root, path)));
  if (!isWithin(root, folder))
    throw new Refused(`${dirname(path)} links to ${folder}, outside the project. Make it a folder.`);
  mkdirSync(folder, { recursive: true });
  try {
    writeFileSync(join(root, path), content, { flag: 'wx' });
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
}

/** Writes each starter file that the project lacks, and overwrites nothing. */
export async function initProject(project: Project, modules: readonly Module[]): Promise<Initialised> {
  const files: Initialised['files'] = [];
  for (const { purpose, plan } of STARTERS) {
    const { path, content, todo } = (await plan(project, modules)) ?? {};
    if (!path) continue;
    const created = content !== undefined && create(project.root, path, content);
    if (created) await project.audit({ kind: 'init', summary: `created ${path}` });
    files.push({ path, purpose, created, todo });
  }
  return { root: project.root, files };
}
