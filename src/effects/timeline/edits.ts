// Turns file effects into the per-file changes that the gates check.

import { join, posix } from 'node:path';
import { type ChangeClass, classifyChange } from '../../project/change-class.ts';
import type { Project } from '../../project/project.ts';
import type { Checkout, PendingFile } from '../../project/repo/checkout.ts';
import { ignoreError } from '../../shared/errors.ts';
import { isFolder, readText, relativePosixPath, walkFiles } from '../../shared/files.ts';
import { lazy } from '../../shared/lazy.ts';
import type { FileEffect } from '../effect.ts';
import type { FileChange } from './changes.ts';

/** Outside git a folder may be huge, so only its first files are listed. They are enough for the gates. */
const MAX_FILES_OUTSIDE_GIT = 2000;

export interface FileOperation extends PendingFile {
  path: string;
  action: FileChange['action'];
  reformats?: boolean;
}

/** One operation for each file that an effect touches, with folders expanded. Files in `.git` are left out. */
export async function fileOperationsOf(project: Project, effect: FileEffect): Promise<FileOperation[]> {
  const path = relativePosixPath(project.root, effect.path);
  if (/(^|\/)\.git(\/|$)/.test(path)) return [];
  if (effect.kind === 'write') return [{ path, action: 'write', content: effect.content, reformats: effect.reformats }];
  // Dropping a whole clone, worktree or submodule is no change to its source.
  if (effect.kind === 'delete' && !path && project.checkout) return [];
  const source = effect.kind === 'move' ? effect.from : effect.path;
  const from = relativePosixPath(project.root, source);
  return (await filesAt(project, source)).flatMap((file): FileOperation[] => {
    if (effect.kind === 'delete') return [{ path: file, action: 'delete', deleted: true }];
    return [
      { path: file, action: 'move-out', deleted: true },
      { path: posix.join(path, posix.relative(`/${from}`, `/${file}`)), action: 'move-in', from: file },
    ];
  });
}

async function filesAt({ root, checkout }: Project, path: string): Promise<string[]> {
  const inside = relativePosixPath(root, path);
  if (!isFolder(path)) return [inside];
  if (checkout) return checkout.worktree.filesUnder(inside);
  const files: string[] = [];
  for (const file of walkFiles(path)) if (files.push(relativePosixPath(root, file)) === MAX_FILES_OUTSIDE_GIT) break;
  return files;
}

// A file may be deleted without being readable.
const readFirstBytes = (path: string) => ignoreError(() => readText(path, 16)) ?? '';

/** Classifies an operation for the gates (`change`), and gives the file's state afterwards (`pending`). */
export async function toFileChange(
  project: Project,
  checkout: Checkout | undefined,
  operation: FileOperation,
  ignored: ReadonlySet<string>,
) {
  const { path, action, from } = operation;
  const read = async (file: string) =>
    (checkout ? await checkout.read(file) : readText(join(project.root, file))) ?? '';
  const before = lazy(() => read(path));
  // A deleted folder may hold gigabytes, and finding a shebang takes only the start of each file.
  const firstBytes = async () => checkout?.pending.files.get(path)?.content ?? readFirstBytes(join(project.root, path));
  const changeClass: ChangeClass = ignored.has(path)
    ? { touchesTests: false }
    : await classifyChange(project.classOf, path, before, operation.content, firstBytes);
  // A file that was ignored, or of another class, has not passed this class's gates, so its move counts as a write.
  const isNew =
    from && changeClass.class && (ignored.has(from) || project.classOf(from, '#!') !== project.classOf(path, '#!'));
  const content = isNew ? (await read(from)) || undefined : operation.content;
  const change: FileChange = {
    ...changeClass,
    path,
    action: isNew ? 'write' : action,
    reformats: operation.reformats,
    before,
    after: async () => content,
    resolvesConflict: (await checkout?.worktree.conflicts())?.has(path) ?? false,
  };
  return { change, pending: isNew ? { content } : operation };
}
