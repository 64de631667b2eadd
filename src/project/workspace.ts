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
import { ancestorFolderLocations, gitLocations, relocateStateIfMoved, type StateLocation } from './state-location.ts';
import { Store } from './store/store.ts';

/** What the resident keeps from call to call. */
export interface ResidentState {
  store: Store;
  cache: FileCache;
}

/** All that one hook call or one command can look at. Facts are remembered for as long as it lives. */
export class Workspace implements ProjectFinder {
  readonly store: Store;
  readonly #projects = new Map<string, Promise<Project>>();
  readonly #locations = new Map<string, WorktreeLocation | undefined>();
  readonly #worktrees = new Map<string, Worktree>();
  readonly #followed = new Map<string, Promise<void>>();
  readonly #patience: GitTimeoutState = {};

  constructor(
    readonly caller: Caller,
    private readonly shared?: ResidentState,
  ) {
    this.store = shared?.store ?? new Store(strutDir(caller.env));
  }

  currentProject(): Promise<Project> {
    return this.projectAt(resolveRealPath(this.caller.cwd));
  }

  async projectAt(path: string): Promise<Project> {
    const worktree = this.worktreeAt(path);
    await this.#followMoves(worktree ? gitLocations(worktree) : ancestorFolderLocations(path));
    const root = worktree?.root ?? this.#plainRoot(path);
    const open = async () => {
      const written = await loadPolicy(root, this.caller.env, this.shared?.cache);
      return new Project(this, root, await effectivePolicy(this.store.dir, written, worktree), worktree);
    };
    return getOrCompute(this.#projects, root, open);
  }

  /** Each place is looked at once. */
  async #followMoves(places: StateLocation[]): Promise<void> {
    for (const place of places)
      await getOrCompute(this.#followed, place.key, () => relocateStateIfMoved(this.store, place));
  }

  reopen({ root }: Pick<Project, 'root'>): Promise<Project> {
    this.#patience.timeoutError = undefined;
    this.#locations.clear();
    this.#followed.clear();
    this.#projects.delete(root);
    this.#worktrees.delete(root);
    return this.projectAt(root);
  }

  worktreeAt(path: string): Worktree | undefined {
    const location = findWorktree(path, this.#locations);
    return (
      location &&
      getOrCompute(
        this.#worktrees,
        location.root,
        () => new Worktree(location, this.caller.env, this.shared?.cache, this.#patience),
      )
    );
  }

  /** Without git, a folder is known by its policy or its running workflow. */
  #plainRoot(path: string): string {
    const marked = [...ancestors(path)].find(
      (dir) => this.store.runs.hasActive(dir) || POLICY_FILE_NAMES.some((name) => statOf(join(dir, name))),
    );
    if (marked) return marked;
    const cwd = resolveRealPath(this.caller.cwd);
    return isWithin(cwd, path) ? cwd : ([...ancestors(path)].find((dir) => statOf(dir)?.isDirectory()) ?? path);
  }
}
