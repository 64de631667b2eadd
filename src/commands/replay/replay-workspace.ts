import { join } from 'node:path';
import { loadPolicy } from '../../project/policy/load.ts';
import { mergePolicy, type PolicyFile } from '../../project/policy/policy.ts';
import { Project } from '../../project/project.ts';
import type { Worktree } from '../../project/repo/worktree.ts';
import { Store } from '../../project/store/store.ts';
import { Workspace } from '../../project/workspace.ts';
import { type Caller, type Env, homeDir, strutDir } from '../../shared/caller.ts';
import { CLIENT_ENV } from '../../shared/client-env.ts';
import { BadInput } from '../../shared/errors.ts';
import { NO_CACHE } from '../../shared/file-cache.ts';
import { isWithin, resolveRealPath, statOf } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';

const USUAL_HOME = /^(?:\/root|\/home\/[^/]+|(?:\/[a-z])?\/Users\/[^/]+)(?=\/|$)/;

/** A strut folder that does not exist, so that today's waivers, `off` and workflow runs do not affect past calls. */
export const emptyStrutDir = (env: Env): string => join(strutDir(env), 'none');

/** A session from another machine or another user had another home. */
function envOf(root: string, env: Env): Env {
  const home = isWithin(resolveRealPath(homeDir(env)), root) ? undefined : USUAL_HOME.exec(root)?.[0];
  return { ...env, [CLIENT_ENV.projectDir]: root, ...(home && { HOME: home, [CLIENT_ENV.configDir]: undefined }) };
}

/** What can be seen today of the place where a past session worked. Each policy counts as trusted. */
export class ReplayWorkspace extends Workspace {
  /** The session's folder is not on this disk. */
  readonly isRootMissing: boolean;
  readonly #projects = new Map<string, Promise<Project>>();

  constructor(
    private readonly now: Caller,
    readonly root: string,
    cwd: string,
    /** Takes the place of the project's own policy file. */
    private readonly trial?: PolicyFile,
  ) {
    super({ cwd, env: envOf(root, now.env) }, { store: new Store(emptyStrutDir(now.env)), cache: NO_CACHE });
    this.isRootMissing = !statOf(root)?.isDirectory();
  }

  /** A removed worktree must not be taken for part of a repository above it, which may well ignore its folder. */
  override worktreeAt(path: string): Worktree | undefined {
    return this.isRootMissing && isWithin(this.root, path) ? undefined : super.worktreeAt(path);
  }

  override async projectAt(path: string): Promise<Project> {
    const worktree = this.worktreeAt(path);
    const root = worktree?.root ?? (isWithin(this.root, path) ? this.root : (await super.projectAt(path)).root);
    return getOrCompute(this.#projects, root, () => this.#open(root, worktree));
  }

  async #open(root: string, worktree?: Worktree): Promise<Project> {
    const { env } = this.now;
    const onTrial = this.trial && isWithin(root, this.root) ? this.trial : undefined;
    const { policy: own, broken, modulesHome } = await loadPolicy(onTrial ? emptyStrutDir(env) : root, env);
    if (broken) throw new BrokenPolicyError(broken.cause);
    const policy = onTrial ? mergePolicy(own, onTrial) : own;
    // A module is code, so it runs only if the person trusts it today.
    const loaded = { policy, global: policy, modulesHome: onTrial ? strutDir(env) : modulesHome };
    return new Project(this, root, loaded, worktree);
  }
}

export class BrokenPolicyError extends BadInput {}
