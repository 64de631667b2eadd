// One command's effects on files, as the gates see them.
import { join, posix } from 'node:path';
import { type ChangeClass, classifyChange } from '../../project/change-class.ts';
import type { Project } from '../../project/project.ts';
import type { Checkout, PendingFile } from '../../project/repo/checkout.ts';
import { isFolder, readText, relativePosixPath, walkFiles } from '../../shared/files.ts';
import { lazy } from '../../shared/lazy.ts';
import type { FileEffect } from '../effect.ts';
import type { FileChange } from './changes.ts';

/** Outside git a folder may be the whole disk, and its first files say enough. */
const MAX_PLAIN_FILES = 2000;

export interface FileOperation extends PendingFile {
  path: string;
  action: FileChange['action'];
}

/** The files that an effect touches, a folder standing for all that it holds. Git's own files are nobody's work. */
export async function fileOperationsOf(project: Project, effect: FileEffect): Promise<FileOperation[]> {
  const path = relativePosixPath(project.root, effect.path);
  if (/(^|\/)\.git(\/|$)/.test(path)) return [];
  if (effect.kind === 'write') return [{ path, action: 'write', content: effect.content }];
  // Dropping a whole submodule changes the repository around it, not the submodule's source.
  if (effect.kind === 'delete' && !path && project.checkout?.worktree.isSubmodule) return [];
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
  for (const file of walkFiles(path)) if (files.push(relativePosixPath(root, file)) === MAX_PLAIN_FILES) break;
  return files;
}

function openingOf(path: string): string {
  try {
    return readText(path, 16) ?? '';
  } catch {
    return ''; // a file may be deleted without being readable
  }
}

/** A touch as the gates see it, and as it leaves the checkout. */
export async function toFileChange(
  project: Project,
  checkout: Checkout | undefined,
  touch: FileOperation,
  ignored: ReadonlySet<string>,
) {
  const { path, action, from } = touch;
  const read = async (file: string) =>
    (checkout ? await checkout.read(file) : readText(join(project.root, file))) ?? '';
  const before = lazy(() => read(path));
  // A deleted folder may hold gigabytes, and a shebang needs only the start of each file.
  const opening = async () => checkout?.pending.files.get(path)?.content ?? openingOf(join(project.root, path));
  const nature: ChangeClass = ignored.has(path)
    ? { touchesTests: false }
    : await classifyChange(project.classOf, path, before, touch.content, opening);
  // What was ignored or of another class is new to the gates when it moves in.
  const isNew =
    from && nature.class && (ignored.has(from) || project.classOf(from, '#!') !== project.classOf(path, '#!'));
  const content = isNew ? (await read(from)) || undefined : touch.content;
  const change: FileChange = {
    ...nature,
    path,
    action: isNew ? 'write' : action,
    before,
    after: async () => content,
    resolvesConflict: (await checkout?.worktree.conflicts())?.has(path) ?? false,
  };
  return { change, pending: isNew ? { content } : touch };
}
