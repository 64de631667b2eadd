import { join } from 'node:path';
import { type Caller, strutDir } from '../shared/caller.ts';
import type { FileCache } from '../shared/file-cache.ts';
import { ancestors, isWithin, resolveRealPath, statOf } from '../shared/files.ts';
import { getOrCompute } from '../shared/lazy.ts';
import { effectivePolicy } from './base-policy/effective-policy.ts';
import { loadPolicy, POLICY_FILE_NAMES } from './policy/load.ts';
import { Project, type ProjectFinder } from './project.ts';
import { findWorktree, type WorktreeLocation } from './repo/find-worktree.ts';
import type { GitTimeoutState } from './repo/git/git.ts';
import { Worktree } from './repo/worktree.ts';
import { ancestorFolderLocations, gitLocations } from './state-keys.ts';
import { relocateStateIfMoved } from './state-location.ts';
import { Store } from './store/store.ts';

/** What the resident process keeps from call to call. */
export interface ResidentState {
  store: Store;
  cache: FileCache;
}

/** Opens projects and worktrees for one hook call or command, and caches them for as long as it lives. */
export class Workspace implements ProjectFinder {
  readonly store: Store;
  readonly #projects = new Map<string, Promise<Project>>();
  readonly #locations = new Map<string, WorktreeLocation | undefined>();
  readonly #worktrees = new Map<string, Worktree>();
  readonly #relocations = new Map<string, Promise<void>>();
  readonly #gitTimeout: GitTimeoutState = {};

  constructor(
    readonly caller: Caller,
    private readonly resident?: ResidentState,
  ) {
    this.store = resident?.store ?? new Store(strutDir(caller.env));
  }

  currentProject(): Promise<Project> {
    return this.projectAt(resolveRealPath(this.caller.cwd));
  }

  async projectAt(path: string): Promise<Project> {
    const worktree = this.worktreeAt(path);
    for (const location of worktree ? gitLocations(worktree) : ancestorFolderLocations(path))
      await getOrCompute(this.#relocations, location.key, () => relocateStateIfMoved(this.store, location));
    const root = worktree?.root ?? this.#plainRoot(path);
    const open = async () => {
      const written = await loadPolicy(root, this.caller.env, this.resident?.cache);
      return new Project(this, root, await effectivePolicy(this.store.dir, written, worktree), worktree);
    };
    return getOrCompute(this.#projects, root, open);
  }

  reopen({ root }: Pick<Project, 'root'>): Promise<Project> {
    this.#gitTimeout.timeoutError = undefined;
    this.#locations.clear();
    this.#relocations.clear();
    this.#projects.delete(root);
    this.#worktrees.delete(root);
    return this.projectAt(root);
  }

  worktreeAt(path: string): Worktree | undefined {
    const location = findWorktree(path, this.#locations);
    if (!location) return undefined;
    const open = () => new Worktree(location, this.caller.env, this.resident?.cache, this.#gitTimeout);
    return getOrCompute(this.#worktrees, location.root, open);
  }

  /** Without git, the root is the nearest folder with a policy file or an active run, else the working folder. */
  #plainRoot(path: string): string {
    const marked = [...ancestors(path)].find(
      (dir) => this.store.runs.hasActive(dir) || POLICY_FILE_NAMES.some((name) => statOf(join(dir, name))),
    );
    if (marked) return marked;
    const cwd = resolveRealPath(this.caller.cwd);
    return isWithin(cwd, path) ? cwd : ([...ancestors(path)].find((dir) => statOf(dir)?.isDirectory()) ?? path);
  }
}
