import { join } from 'node:path';
import { type Caller, strutDir } from '../base/caller.ts';
import type { FileCache } from '../base/file-cache.ts';
import { ancestors, isWithin, realLocation, statOf } from '../base/files.ts';
import { remember } from '../base/lazy.ts';
import { loadPolicy, POLICY_NAMES } from '../policy/load.ts';
import type { Patience } from '../repo/git/git.ts';
import { findWorktree, type WorktreeLocation } from '../repo/locate.ts';
import { Worktree } from '../repo/worktree.ts';
import { Store } from '../store/store.ts';
import { countedPolicy } from './base-policy/counted.ts';
import { followMoves, gitPlaces, type Place, plainPlaces } from './place.ts';
import { Project } from './project.ts';

/** What the resident keeps from call to call. */
export interface Shared {
  store: Store;
  cache: FileCache;
}

/** All that one hook call or one command can look at. Facts are remembered for as long as it lives. */
export class Workspace {
  readonly store: Store;
  readonly #projects = new Map<string, Promise<Project>>();
  readonly #locations = new Map<string, WorktreeLocation | undefined>();
  readonly #worktrees = new Map<string, Worktree>();
  readonly #followed = new Map<string, Promise<void>>();
  readonly #patience: Patience = {};

  constructor(
    readonly caller: Caller,
    private readonly shared?: Shared,
  ) {
    this.store = shared?.store ?? new Store(strutDir(caller.env));
  }

  /** The project that the caller stands in. */
  here(): Promise<Project> {
    return this.projectAt(realLocation(this.caller.cwd));
  }

  /** The worktree that holds a real path, else the plain folder that does. */
  async projectAt(path: string): Promise<Project> {
    const worktree = this.worktreeAt(path);
    await this.#followMoves(worktree ? gitPlaces(worktree) : plainPlaces(path));
    const root = worktree?.root ?? this.#plainRoot(path);
    const open = async () => {
      const written = await loadPolicy(root, this.caller.env, this.shared?.cache);
      return new Project(this, root, await countedPolicy(this.store.dir, written, worktree), worktree);
    };
    return remember(this.#projects, root, open);
  }

  /** Each place is looked at once. */
  async #followMoves(places: Place[]): Promise<void> {
    for (const place of places) await remember(this.#followed, place.key, () => followMoves(this.store, place));
  }

  /** The project as it is now, after this process has changed it. */
  reopen({ root }: Pick<Project, 'root'>): Promise<Project> {
    this.#patience.lost = undefined;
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
      remember(
        this.#worktrees,
        location.root,
        () => new Worktree(location, this.caller.env, this.shared?.cache, this.#patience),
      )
    );
  }

  /** Without git, a folder is known by its policy or its running workflow. */
  #plainRoot(path: string): string {
    const marked = [...ancestors(path)].find(
      (dir) => this.store.runs.has(dir) || POLICY_NAMES.some((name) => statOf(join(dir, name))),
    );
    if (marked) return marked;
    const cwd = realLocation(this.caller.cwd);
    return isWithin(cwd, path) ? cwd : ([...ancestors(path)].find((dir) => statOf(dir)?.isDirectory()) ?? path);
  }
}
