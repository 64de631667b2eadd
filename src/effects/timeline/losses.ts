// Which files a call would delete, overwrite or discard while git holds no copy of them.
import { join, posix } from 'node:path';
import type { Project } from '../../project/project.ts';
import { looksLikeBuildOutput } from '../../project/repo/build-output.ts';
import { lstatFile, TOOL_ARTIFACT_PATTERN } from '../../project/repo/file-state.ts';
import { parseGitStatus } from '../../project/repo/git/git-output.ts';
import { withoutPlaceholders } from '../../project/repo/git/placeholders.ts';
import { pathspecMatcher } from '../../project/repo/pathspec.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { entryExists, isFolder, listDir, relativePosixPath } from '../../shared/files.ts';
import type { Effect, FileState, HazardEffect } from '../effect.ts';

export interface UnsavedFile {
  /** From the project's root. */
  path: string;
  /** Absent if the call only overwrites files. That is the commonest call, so git is not asked. */
  state?: FileState;
  /** Set for a file in a folder that git lists as a whole, such as a repository of its own. */
  listedAs?: string;
  staged?: boolean;
  unstaged?: boolean;
}

export interface Loss extends UnsavedFile {
  by: Effect;
}

/** A folder that git does not list file by file is walked this far. */
export const MAX_LOSSES = 10_000;
const MAX_PATHSPECS = 200;
const STATUS =
  '--literal-pathspecs status --porcelain -z -uall --ignored=matching --no-renames --ignore-submodules=none';

/** What one or more effects do to a file that is at `path` by then: take it, move it, or leave it. */
type Step = (file: UnsavedFile, path: string) => { by: Effect } | { path: string } | 'kept' | undefined;

const isUnder = (folder: string, path: string) => !folder || path === folder || path.startsWith(`${folder}/`);

/** The path, and each folder above it up to the root, which is `''`. */
const placesOf = (path: string) => ['', ...path.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'))];

function* filesIn(root: string, path: string, skips: (path: string) => boolean): Generator<string> {
  if (skips(path)) return;
  if (!isFolder(join(root, path))) yield path;
  else for (const { name } of listDir(join(root, path))) yield* filesIn(root, posix.join(path, name), skips);
}

function walk(root: string, paths: string[], skips: (path: string) => boolean): string[] {
  const files: string[] = [];
  for (const path of paths)
    for (const file of filesIn(root, path, skips)) if (files.push(file) > MAX_LOSSES) return files;
  return files;
}

/** The files at or under `places` that differ from what git holds, without ignored build output. */
async function unsavedFiles({ root, git }: Worktree, places: string[]): Promise<UnsavedFile[]> {
  const pathspecs = places.length > MAX_PATHSPECS || places.includes('') ? [] : places;
  const fields = await git.fields([...STATUS.split(' '), '--', ...pathspecs]);
  const isIgnored = (field: string) => field.startsWith('!');
  const changed = withoutPlaceholders(root, parseGitStatus(fields.filter((field) => !isIgnored(field))));
  const withoutSlash = (path: string) => path.replace(/\/$/, '');
  const reached = (entry: string) => {
    const inside = places.filter((place) => isUnder(entry, place));
    return places.some((place) => isUnder(place, entry)) ? [entry] : inside;
  };
  const ignored = fields.filter(isIgnored).map((field) => withoutSlash(field.slice(3)));
  const [ignoredFolders, ignoredFiles] = [true, false].map((wanted) =>
    ignored.filter((path) => isFolder(join(root, path)) === wanted),
  ) as [string[], string[]];
  const isBuilt = (path: string) => looksLikeBuildOutput(path, true);
  return [
    ...changed.flatMap(({ path, untracked, staged, unstaged }): UnsavedFile[] => {
      if (untracked && TOOL_ARTIFACT_PATTERN.test(path)) return [];
      if (!(path.endsWith('/') || (!untracked && isFolder(join(root, path)))))
        return [{ path, state: untracked ? 'untracked' : 'edited', staged, unstaged }];
      const files = walk(root, reached(withoutSlash(path)), (it) => posix.basename(it) === 'node_modules');
      return files.map((file) => ({ path: file, state: 'untracked', listedAs: path }));
    }),
    // Single files first, as a key file among them matters most and the walk may be cut short.
    ...[...ignoredFiles.filter((path) => !isBuilt(path)), ...walk(root, ignoredFolders.flatMap(reached), isBuilt)].map(
      (path) => ({ path, state: 'ignored' as const }),
    ),
  ];
}

/** The untracked files that a commit has too, and that checking it out would therefore replace. */
async function untrackedIn(worktree: Worktree, revision: string | undefined, files: UnsavedFile[]) {
  const commit = revision && files.some(({ state }) => state !== 'edited') && (await worktree.resolve(revision));
  const changes = commit ? await worktree.diff((await worktree.head()).commit, commit) : [];
  return new Set(changes.flatMap(({ path, deleted }) => (deleted ? [] : path)));
}

async function hazardStep(by: HazardEffect, worktree: Worktree, files: UnsavedFile[], before: Effect[]): Promise<Step> {
  const { hazard, discards } = by;
  const matches = pathspecMatcher(discards ?? []);
  const inTheWay = await untrackedIn(worktree, 'revision' in hazard ? hazard.revision : undefined, files);
  const added = before.flatMap((it) =>
    it.kind === 'stage' && it.reach === 'all' ? pathspecMatcher(it.pathspecs) : [],
  );
  function takes({ state = 'edited', unstaged, listedAs }: UnsavedFile, path: string): boolean {
    if (hazard.name === 'remove-worktree') return true;
    if (hazard.name === 'forced-clean') return hazard.takes.includes(state);
    if (state !== 'edited')
      return inTheWay.has(path) || (state === 'untracked' && !listedAs && added.some((isAdded) => isAdded(path)));
    // An edit that is staged stays in the index.
    return !('fromIndex' in hazard && hazard.fromIndex) || unstaged === true;
  }
  // What git made of a file says nothing about the place that it has since been moved to.
  return (file, path) => (matches(path) && (path !== file.path || takes(file, path)) ? { by } : undefined);
}

const replaces = (effect: Effect): boolean =>
  effect.kind === 'delete' ||
  effect.kind === 'move' ||
  (effect.kind === 'write' && !effect.appends && !effect.reformats);

const discards = (effect: Effect): effect is HazardEffect => effect.kind === 'hazard' && effect.discards !== undefined;

async function stepsOf({ root, checkout }: Project, effects: readonly Effect[], files: UnsavedFile[]): Promise<Step[]> {
  const steps: Step[] = [];
  /** The deletes and writes since the last other step. They are looked up by path, as there may be thousands. */
  let replaced: Map<string, Effect> | undefined;
  const add = (step: Step) => {
    steps.push(step);
    replaced = undefined;
  };
  for (const [at, effect] of effects.entries()) {
    const place = replaces(effect) ? relativePosixPath(root, effect.path) : undefined;
    if (effect.kind === 'move' && place !== undefined) {
      const from = relativePosixPath(root, effect.from);
      add((_, path) =>
        path === place ? { by: effect } : isUnder(from, path) ? { path: place + path.slice(from.length) } : undefined,
      );
    } else if (place !== undefined) {
      if (!replaced) {
        const batch = new Map<string, Effect>();
        add((_, path) => {
          const by = placesOf(path)
            .map((it) => batch.get(it))
            .find(Boolean);
          return by && { by };
        });
        replaced = batch;
      }
      if (!replaced.has(place)) replaced.set(place, effect);
    } else if (effect.kind === 'stage' && effect.stashes) {
      const matches = pathspecMatcher(effect.pathspecs);
      const stashed = effect.stashes === 'all' ? ['edited', 'untracked'] : ['edited'];
      add(({ state = '' }, path) => (stashed.includes(state) && matches(path) ? 'kept' : undefined));
    } else if (discards(effect) && checkout) {
      add(await hazardStep(effect, checkout.worktree, files, effects.slice(0, at)));
    }
  }
  return steps;
}

/** The files that the effects could reach. It costs one `git status` at most. */
async function filesAtRisk({ root, checkout }: Project, effects: readonly Effect[]): Promise<UnsavedFile[]> {
  const touched = effects.filter(replaces).flatMap((it) => (it.kind === 'move' ? [it.path, it.from] : it.path));
  const places = [...new Set(touched)].filter(entryExists).map((path) => relativePosixPath(root, path));
  const replacesAny = effects.some((it) => replaces(it) && (it.kind !== 'move' || entryExists(it.path)));
  const hasHazard = effects.some(discards);
  if (!hasHazard && !(replacesAny && places.length)) return [];
  if (!checkout) return walk(root, places, looksLikeBuildOutput).map((path) => ({ path, state: 'untracked' }));
  if (!hasHazard && effects.every(({ kind }) => kind !== 'delete' && kind !== 'move'))
    return places.map((path) => ({ path }));
  return unsavedFiles(checkout.worktree, hasHazard ? [''] : places);
}

/** Follows each file through a call's effects on one project, to the first that takes it. */
export async function findLosses(project: Project, effects: readonly Effect[]): Promise<Loss[]> {
  const files = await filesAtRisk(project, effects);
  const steps = files.length ? await stepsOf(project, effects, files) : [];
  return files.flatMap((file) => {
    let { path } = file;
    for (const step of steps) {
      const outcome = step(file, path);
      if (outcome === 'kept') break;
      if (outcome && 'path' in outcome) path = outcome.path;
      else if (outcome) {
        const isInIndexToo = file.staged && file.unstaged && outcome.by.kind === 'hazard';
        return lstatFile(project.root, file.path) || isInIndexToo ? { ...file, ...outcome } : [];
      }
    }
    return [];
  });
}
