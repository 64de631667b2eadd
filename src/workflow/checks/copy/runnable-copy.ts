// Makes a checkout runnable by copying what the original has installed, without using the network.
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { excludeFromGit, LONG_GIT_TIMEOUT } from '../../../project/repo/start-branch.ts';
import type { Worktree } from '../../../project/repo/worktree.ts';
import { type Env, projectCodeEnv } from '../../../shared/caller.ts';
import { entryExists, isFolder, isWithin, resolveRealPath } from '../../../shared/files.ts';
import { removeFolder } from '../../../shared/temp-folder.ts';
import { sample } from '../../../shared/text.ts';
import { type ProgressOptions, runCheckCommand } from '../run-commands.ts';
import { findStaleBuildOutput } from './build-output.ts';
import { type CopyDirs, DependencyCopier } from './dependency-copier.ts';
import { activatedVenvEnv, cargoEnv, NO_HARD_LINKS_ENV, pnpmEnv, relocatedEnv } from './environment.ts';
import { copyIgnoredPath, hiddenBySandbox, isTooLargeToCopy } from './ignored-files.ts';
import { prepareMavenRepository } from './maven.ts';
import { listManifests, pathDependencies, requiredNestingPath } from './path-dependencies.ts';
import { preparePythonVenv } from './python.ts';
import { type CopyContents, repositoryAt } from './repository.ts';
import { classifyUntracked, isVirtualEnv } from './untracked.ts';

const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile)$/;

/** What a copy needs from the original, apart from the tracked files. */
export type DependencyScan = Awaited<ReturnType<typeof scanDependencies>>;

export async function scanDependencies(worktree: Worktree) {
  const [manifests, untracked] = await Promise.all([listManifests(worktree), classifyUntracked(worktree)]);
  const externalPaths = pathDependencies(worktree.root, manifests);
  // `nestingPath` leads from a copy's container folder to its root. It is empty unless there are `externalPaths`.
  return { ...untracked, manifests, externalPaths, nestingPath: requiredNestingPath(worktree.root, externalPaths) };
}

export interface CopyDestination extends CopyDirs {
  /** Contains the root. Path dependencies may be copied beside the root, as long as they stay within this folder. */
  containerDir: string;
  /** Set for a worktree that an agent will work in, where package managers may install new dependencies. */
  isPersistent?: boolean;
}

export class RunnableCopy {
  readonly copier: DependencyCopier;

  constructor(
    private readonly project: Project,
    private readonly scan: DependencyScan,
    private readonly destination: CopyDestination,
    private readonly progress: ProgressOptions = {},
  ) {
    this.copier = new DependencyCopier(project.root, destination, progress.signal);
  }

  /** Removes the copy's dependencies, so that `addDependencies` copies them again. */
  async removeDependencies(): Promise<void> {
    const { git } = this.project.requireCheckout().worktree;
    const paths = this.#dependencies().map((path) => `:(literal)${path}`);
    if (paths.length)
      await git.withDir(this.destination.root).text(['clean', '-qffdx', '--', ...paths], LONG_GIT_TIMEOUT);
  }

  /** Copies the dependencies that the copy lacks, and returns the environment for commands that run in it. */
  async addDependencies(): Promise<Env> {
    const { project, scan, destination, copier } = this;
    const env = projectCodeEnv(project.caller);
    const { root, supportDir, isPersistent = false } = destination;
    const manifestsNamed = (pattern: RegExp) => scan.manifests.filter((file) => pattern.test(basename(file)));
    const dependencies = this.#dependencies();
    for (const path of dependencies) copier.add(join(project.root, path), join(root, path));
    for (const path of scan.externalPaths) {
      const beside = resolve(root, relative(project.root, path));
      if (isWithin(destination.containerDir, beside)) copier.add(path, beside);
    }
    const hasProjectVenv = dependencies.some((path) => isVirtualEnv(join(project.root, path)));
    const isPython = manifestsNamed(PYTHON_MANIFEST).length > 0;
    const venv = isPython ? await preparePythonVenv(project.caller, copier, hasProjectVenv) : undefined;
    await copier.copy();
    await this.#keepIgnored(dependencies);

    const isRust = manifestsNamed(/^Cargo\.toml$/).length > 0;
    const target = join(entryExists(join(root, 'Cargo.toml')) ? root : supportDir, 'target');
    if (isRust && !entryExists(target)) copier.restoreAndTrack(target);
    const relocated = relocatedEnv(env, copier.relocator);
    return {
      ...relocated,
      ...NO_HARD_LINKS_ENV,
      ...pnpmEnv(root, isPersistent),
      ...(venv && activatedVenvEnv(venv, relocated)),
      // The copy's files are new, so uv would otherwise rebuild the project and download its build backend.
      ...((hasProjectVenv || env.UV_PROJECT_ENVIRONMENT) && !isPersistent && { UV_NO_SYNC: '1' }),
      ...(isRust && cargoEnv(target)),
      ...(await prepareMavenRepository(manifestsNamed(/^pom\.xml$/), relocated, supportDir)),
    };
  }

  /**
   * Copies the remaining ignored files. Build output that does not come from `contents` is built again instead.
   * Returns a function that builds that output once more.
   */
  async addIgnoredFiles(contents: CopyContents, env: Env): Promise<() => Promise<void>> {
    const { project, scan, progress } = this;
    const { root } = this.destination;
    const { stale, builds } = await findStaleBuildOutput(project, root, contents, scan.otherIgnored);
    const wanted = scan.otherIgnored.filter((path) => !stale.has(path));
    const large = wanted.filter((path) => isTooLargeToCopy(join(project.root, path)));
    if (large.length) progress.onOutput?.(`Too large for the copy, and left out: ${sample(large)}.\n`);
    const paths = wanted.filter((path) => !large.includes(path));
    const hidden = await hiddenBySandbox(project, paths);
    for (const path of paths) await copyIgnoredPath(this.copier, path, hidden);
    await this.#keepIgnored(paths);
    if (builds.length)
      progress.onOutput?.(`Building in the copy, because ${sample([...stale])} was built from other code.\n`);
    // A failed build is not reported here. The checks then fail without its output, as they would in a fresh clone.
    const build = async (focus?: object) => {
      for (const command of builds)
        await runCheckCommand(project, command, { ...progress, focus, copy: { root, env } });
    };
    await build();
    return async () => {
      for (const path of builds.length ? stale : []) await removeFolder(join(root, path));
      await build({});
    };
  }

  /** The original's dependency folders, except those of packages that the copy does not have. */
  #dependencies(): string[] {
    return this.scan.dependencies.filter((path) => {
      const folder = join(this.destination.root, dirname(path).replace(/(^|\/)(\.yarn|vendor)$/, ''));
      return isFolder(folder) && resolveRealPath(folder) === folder;
    });
  }

  /** Makes git ignore these paths in the copy too. Its commit may lack the rule, so `git add` would stage them. */
  async #keepIgnored(paths: string[]): Promise<void> {
    const copy = repositoryAt(this.destination.root, this.project.requireCheckout().worktree);
    if (!copy || !paths.length) return;
    const listUntracked = ['ls-files', '-z', '-o', '--exclude-standard', '--directory', '--no-empty-directory'];
    const untracked = await copy.git.fields(listUntracked);
    for (const path of paths) {
      const overlaps = (it: string) => `${path}/`.startsWith(it.replace(/\/?$/, '/')) || it.startsWith(`${path}/`);
      if (untracked.some(overlaps)) excludeFromGit(copy, `/${path.replace(/[*?[\\]/g, '\\$&')}`);
    }
  }
}
