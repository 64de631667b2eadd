import { ancestors } from '../base/files.ts';
import { run } from '../base/problem.ts';
import type { Project } from '../project/project.ts';
import { startOf } from './step-start.ts';

const MAX_NAMED = 40;

const foldersOf = (path: string): string[] => [...ancestors(path)].filter((folder) => folder !== '.');

/** Names each file by its outermost folder that holds no other change, since restoring a folder takes back all in it. */
async function byFolder(project: Project, paths: string[]): Promise<string[]> {
  const wanted = new Set(paths);
  const others = (await (await startOf(project)).changed()).filter((path) => !wanted.has(path));
  const shared = new Set(others.flatMap(foldersOf));
  return [...new Set(paths.map((path) => foldersOf(path).findLast((folder) => !shared.has(folder)) ?? path))];
}

/** The instruction that takes back the changes to these files. */
export async function restoring(project: Project, paths: string[]): Promise<string> {
  const named = paths.length > MAX_NAMED ? await byFolder(project, paths) : paths;
  const words = named.slice(0, MAX_NAMED).map((path) => (path.startsWith('-') ? `./${path}` : path));
  const rest = named.length > MAX_NAMED ? ` and likewise for ${named.length - MAX_NAMED} more` : '';
  return run('strut', 'restore', ...words) + rest;
}
