import { join, posix } from 'node:path';
import { isFolder, pathFrom, readText, walk } from '../base/files.ts';
import { lazy } from '../base/lazy.ts';
import { type Effect, isFileEffect } from '../effects/effect.ts';
import type { Checkout, PendingFile } from '../repo/checkout.ts';
import type { FileClass } from '../repo/file-class.ts';
import { type Nature, natureOf } from './nature.ts';
import type { Project } from './project.ts';

export interface FileChange {
  /** From the project root, with forward slashes. A move is two changes: `move-out` and `move-in`. */
  path: string;
  action: 'write' | 'delete' | 'move-out' | 'move-in';
  /** Absent for a git-ignored file. A change to only the tests inside a source file is `test`. */
  class?: FileClass;
  /** The change reaches tests: a test file, or the tests inside a source file. */
  touchesTests: boolean;
  /** The text now; empty for a new file. */
  before(): Promise<string>;
  /** The text afterwards, where that can be known. */
  after(): Promise<string | undefined>;
  /** Git left a conflict in this file, and resolving one answers only to `secret-scan`. */
  resolvesConflict: boolean;
}

export interface ChangeSet {
  /** The files are being changed on disk, or being committed. */
  via: 'edit' | 'commit';
  /** The checkout once these changes are made. Absent in a plain folder. */
  checkout?: Checkout;
  files: FileChange[];
}

interface Touch extends PendingFile {
  path: string;
  action: FileChange['action'];
}

/** Plays a call's effects in order, so that each change is judged in the state that the earlier ones leave. */
export async function changesIn(project: Project, effects: readonly Effect[]): Promise<ChangeSet[]> {
  const sets: ChangeSet[] = [];
  let { checkout } = project;
  for (const batch of batches(effects)) {
    const [first] = batch;
    if (first?.kind === 'switch') checkout = await checkout?.onBranch(first.branch, first.tracks);
    const touches = (await Promise.all(batch.map((effect) => touchesOf(project, effect)))).flat();
    const changes = await describe(project, checkout, touches);
    // A run of files of one class is judged together, which keeps a glob over thousands of files cheap.
    for (const run of runsOf(changes, (a, b) => a.change.class === b.change.class)) {
      checkout = checkout?.withFiles(run.filter(({ change }) => change.class).map(({ touch }) => [touch.path, touch]));
      sets.push({ via: 'edit', checkout, files: run.map(({ change }) => change) });
    }
  }
  return sets;
}

const batches = (effects: readonly Effect[]) => runsOf(effects, (a, b) => isFileEffect(a) && isFileEffect(b));

function runsOf<T>(items: readonly T[], belongTogether: (a: T, b: T) => boolean): T[][] {
  const runs: T[][] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last && belongTogether(last[0] as T, item)) last.push(item);
    else runs.push([item]);
  }
  return runs;
}

/** The files that an effect touches in this project, a folder standing for all that it holds. */
async function touchesOf(project: Project, effect: Effect): Promise<Touch[]> {
  if (!isFileEffect(effect)) return [];
  const path = pathFrom(project.root, effect.path);
  if (effect.kind === 'write') return [{ path, action: 'write', content: effect.content }];
  const source = effect.kind === 'move' ? effect.from : effect.path;
  const from = pathFrom(project.root, source);
  const files = await filesAt(project, source);
  return files.flatMap((file): Touch[] => {
    if (effect.kind === 'delete') return [{ path: file, action: 'delete', deleted: true }];
    return [
      { path: file, action: 'move-out', deleted: true },
      { path: posix.join(path, posix.relative(`/${from}`, `/${file}`)), action: 'move-in', from: file },
    ];
  });
}

async function filesAt({ root, checkout }: Project, path: string): Promise<string[]> {
  const inside = pathFrom(root, path);
  if (!isFolder(path)) return [inside];
  return checkout ? checkout.worktree.filesUnder(inside) : [...walk(path)].map((file) => pathFrom(root, file));
}

async function describe(project: Project, checkout: Checkout | undefined, all: Touch[]) {
  const touches = all.filter(({ path }) => !/(^|\/)\.git(\/|$)/.test(path));
  if (!touches.length) return [];
  const [ignored, conflicts] = await Promise.all([
    checkout?.worktree.ignoredAmong(touches.map(({ path }) => path)),
    checkout?.worktree.conflicts(),
  ]);
  const read = async (path: string) =>
    (checkout ? await checkout.read(path) : readText(join(project.root, path))) ?? '';
  return Promise.all(
    touches.map(async (touch) => {
      const { path, action, content: after, from } = touch;
      const before = lazy(() => read(path));
      const nature: Nature = ignored?.has(path)
        ? { touchesTests: false }
        : await natureOf(project.classOf, path, before, after);
      // What was ignored or was no source is new to the gates when it moves in.
      const isNew = from && nature.class && (ignored?.has(from) || project.classOf(from, '#!') !== nature.class);
      const resolvesConflict = conflicts?.has(path) ?? false;
      const content = isNew ? (await read(from)) || undefined : after;
      const change: FileChange = {
        path,
        action: isNew ? 'write' : action,
        before,
        after: async () => content,
        resolvesConflict,
        ...nature,
      };
      return { touch: isNew ? { ...touch, from: undefined, content } : touch, change };
    }),
  );
}
