// `strut undo`: puts a moment's files back where nothing newer is in the way.
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BadInput } from '../../shared/errors.ts';
import { ancestors, decodeUtf8, entryExists, isFolder, isWithin, relativePosixPath } from '../../shared/files.ts';
import { sample } from '../../shared/text.ts';
import type { Project } from '../project.ts';
import {
  type FileContent,
  gitFileMode,
  lstatFile,
  readFileOrLink,
  readGitTree,
  readTreeFile,
} from '../repo/file-state.ts';
import { type Copy, createFile, listMoments, type Moment, saveMoment, textDigest } from './store.ts';

export interface UndoResult {
  id: string;
  root: string;
  restored: string[];
  /** These hold newer work, and were left alone. */
  kept: string[];
  /** Holds the saved copies. */
  folder: string;
  /** The moment that holds what this replaced. */
  redo?: string;
}

function contentAt(root: string, path: string): FileContent | undefined {
  const stats = lstatFile(root, path);
  return stats && { mode: gitFileMode(stats), bytes: readFileOrLink(root, path, stats) };
}

/** A call may have been declined or have failed. It then lost nothing. */
function isAsSaved({ root, folder }: Moment, path: string): boolean {
  const [now, saved] = [lstatFile(root, path), lstatFile(folder, path)];
  if (!saved) return true;
  if (now?.size !== saved.size || gitFileMode(now) !== gitFileMode(saved)) return false;
  return readFileOrLink(root, path, now).equals(readFileOrLink(folder, path, saved));
}

/** The newest moments that have something to bring back, each with just those files. */
export function listUndoable(project: Project, limit = Number.POSITIVE_INFINITY): Moment[] {
  const found: Moment[] = [];
  for (const moment of listMoments(project)) {
    const files = moment.files.filter(({ path }) => !isAsSaved(moment, path));
    if (files.length && found.push({ ...moment, files }) >= limit) break;
  }
  return found;
}

export function findMoment(project: Project, id: string): Moment {
  const moment = id === 'last' ? listUndoable(project, 1)[0] : listMoments(project).find((it) => it.id === id);
  if (!moment) throw new BadInput(`There is no moment \`${id}\` to bring back here. \`strut undo\` lists them.`);
  return moment;
}

/** The file or link that has taken the place of a folder above `path`. */
function fileAbove(root: string, path: string): string | undefined {
  const above = [...ancestors(dirname(join(root, path)))];
  const found = above.findLast((it) => isWithin(root, it) && entryExists(it) && !isFolder(it));
  return found && relativePosixPath(root, found);
}

const isBlocked = (root: string, path: string): boolean => isFolder(join(root, path)) || Boolean(fileAbove(root, path));

/** `only` narrows it to some files or folders. With `force`, newer work is replaced too, and saved as a moment. */
export async function bringBack(project: Project, moment: Moment, only: string[], force = false): Promise<UndoResult> {
  const { id, root, folder, tracked } = moment;
  const isWanted = (path: string) => !only.length || only.some((wanted) => isWithin(wanted, join(root, path)));
  if (!moment.files.some(({ path }) => isWanted(path)) && !tracked?.paths.some(isWanted))
    throw new BadInput(`Moment ${id} does not hold ${sample(only)}. Nothing was changed.`);
  const result: UndoResult = { id, root, restored: [], kept: [], folder };
  const replaced = new Map<string, Copy>();
  for (const { path, left } of moment.files.filter((it) => isWanted(it.path) && !isAsSaved(moment, it.path))) {
    const inTheWay = fileAbove(root, path) ?? path;
    const now = contentAt(root, inTheWay);
    const isNewer = now && (inTheWay !== path || textDigest(decodeUtf8(now.bytes)) !== left);
    if (isFolder(join(root, inTheWay)) || (isNewer && !force)) result.kept.push(path);
    else result.restored.push(path);
    if (now && isNewer && force) replaced.set(inTheWay, { path: inTheWay, ...now });
  }
  if (replaced.size)
    result.redo = (await saveMoment(project, [...replaced.values()], { root, cause: `strut undo ${id} --force` })).id;

  for (const path of replaced.keys()) rmSync(join(root, path));
  for (const path of result.restored) {
    const saved = contentAt(folder, path) as FileContent;
    rmSync(join(root, path), { force: true });
    createFile(join(root, path), saved);
  }
  const worktree = project.workspace.worktreeAt(root);
  const missing = (tracked?.paths ?? []).filter(
    (it) => isWanted(it) && !entryExists(join(root, it)) && !isBlocked(root, it),
  );
  if (worktree && missing.length) {
    const tree = await readGitTree(worktree, tracked?.commit);
    for (const path of missing) {
      const content = await readTreeFile(worktree, tree, path);
      if (content) createFile(join(root, path), content);
      if (content) result.restored.push(path);
    }
  }
  const summary = `brought back ${sample(result.restored) || 'nothing'}`;
  // In the client's sandbox the log cannot be written. The hook has logged the call.
  await project.audit({ kind: 'restore', summary, detail: { id } }).catch(() => {});
  return result;
}
