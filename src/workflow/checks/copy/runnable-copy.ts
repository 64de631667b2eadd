// Makes a checkout of a project's files runnable, from what the original has installed. It needs no network.
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Project } from '../../../project/project.ts';
import { excludeFromGit, LONG_GIT_TIMEOUT } from '../../../project/repo/start-branch.ts';
import type { Worktree } from '../../../project/repo/worktree.ts';
import type { Env } from '../../../shared/caller.ts';
import { entryExists, isFolder, isWithin, resolveRealPath } from '../../../shared/files.ts';
import { sample } from '../../../shared/text.ts';
import { type ProgressOptions, runCheckCommand } from '../run-commands.ts';
import { findStaleBuildOutput } from './build-output.ts';
import { type CopyDirs, DependencyCopier } from './dependency-copier.ts';
import { activatedVenvEnv, cargoEnv, NO_HARD_LINKS_ENV, pnpmEnv, relocatedEnv } from './environment.ts';
import { copyIgnoredFiles, isTooLargeToCopy } from './ignored-files.ts';
import { prepareMavenRepository } from './maven.ts';
import { listManifests, pathDependencies, requiredNestingPath } from './path-dependencies.ts';
import { preparePythonVenv } from './python.ts';
import { type CopyContents, repositoryAt } from './repository.ts';
import { classifyUntracked, isVirtualEnv, type UntrackedFiles } from './untracked.ts';

const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile)$/;

/** What the original has, beyond the files in git, that a copy needs. */
export interface DependencyScan extends UntrackedFiles {
  manifests: string[];
  /** What the manifests name outside the project. */
  externalPaths: string[];
  /** The route from the folder that holds a copy to its root. It is empty unless something lies outside. */
  nestingPath: string;
}

export async function scanDependencies(worktree: Worktree): Promise<DependencyScan> {
  const [manifests, untracked] = await Promise.all([listManifests(worktree), classifyUntracked(worktree)]);
  const outside = pathDependencies(worktree.root, manifests);
  return { ...untracked, manifests, externalPaths: outside, nestingPath: requiredNestingPath(worktree.root, outside) };
}

export interface CopyDestination extends CopyDirs {
  /** The folder within which path dependencies may be put beside the root. */
  containerDir: string;
  /** The code will be worked on, so package managers may install what it comes to need. */
  isLasting?: boolean;
}

export class RunnableCopy {
  readonly copier: DependencyCopier;

  constructor(
    private readonly project: Project,
    private readonly survey: DependencyScan,
    private readonly place: CopyDestination,
    private readonly watching: ProgressOptions = {},
  ) {
    this.copier = new DependencyCopier(project.root, place, watching.signal);
  }

  /** So that `addDependencies` takes them afresh. */
  async removeDependencies(): Promise<void> {
    const { git } = this.project.requireCheckout().worktree;
    const paths = this.#dependencies().map((path) => `:(literal)${path}`);
    if (paths.length) await git.withDir(this.place.root).text(['clean', '-qffdx', '--', ...paths], LONG_GIT_TIMEOUT);
  }

  /** Copies those that are not there yet, and gives the environment to run in. */
  async addDependencies(): Promise<Env> {
    const { project, survey, place, copier } = this;
    const { env } = project.caller;
    const { root, supportDir: support, isLasting = false } = place;
    const named = (pattern: RegExp) => survey.manifests.filter((file) => pattern.test(basename(file)));
    const dependencies = this.#dependencies();
    for (const path of dependencies) copier.add(join(project.root, path), join(root, path));
    for (const path of survey.externalPaths) {
      const beside = resolve(root, relative(project.root, path));
      if (isWithin(place.containerDir, beside)) copier.add(path, beside);
    }
    const hasOwn = dependencies.some((path) => isVirtualEnv(join(project.root, path)));
    const venv = named(PYTHON_MANIFEST).length
      ? await preparePythonVenv(project.root, env, { copier, support, hasOwn })
      : undefined;
    await copier.copy();
    await this.#keepIgnored(dependencies);

    const isRust = named(/^Cargo\.toml$/).length > 0;
    const target = join(entryExists(join(root, 'Cargo.toml')) ? root : support, 'target');
    if (isRust && !entryExists(target)) copier.restoreAndTrack(target);
    const relocated = relocatedEnv(env, copier.relocator);
    return {
      ...relocated,
      ...NO_HARD_LINKS_ENV,
      ...pnpmEnv(root, isLasting),
      ...(venv && activatedVenvEnv(venv, relocated)),
      // uv would build the project again because its files are new, and fetch the build backend for that.
      ...((hasOwn || env.UV_PROJECT_ENVIRONMENT) && !isLasting && { UV_NO_SYNC: '1' }),
      ...(isRust && cargoEnv(target)),
      ...(await prepareMavenRepository(named(/^pom\.xml$/), relocated, support)),
    };
  }

  /** Copies the other ignored files, and builds what was built from other code than `contents`. */
  async addIgnoredFiles(contents: CopyContents, env: Env): Promise<void> {
    const { project, survey, watching } = this;
    const { root } = this.place;
    const { stale, builds } = await findStaleBuildOutput(project, root, contents, survey.otherIgnored);
    const wanted = survey.otherIgnored.filter((path) => !stale.has(path));
    const large = wanted.filter((path) => isTooLargeToCopy(join(project.root, path)));
    if (large.length) watching.onOutput?.(`Too large for the copy, and left out: ${sample(large)}.\n`);
    const paths = wanted.filter((path) => !large.includes(path));
    await copyIgnoredFiles(project.root, root, paths, this.copier.relocator, watching.signal);
    await this.#keepIgnored(paths);
    if (builds.length) watching.onOutput?.(`Building in the copy, as other code made ${sample([...stale])}.\n`);
    // If one fails, the checks fail for want of its output, as they would in a fresh clone.
    for (const build of builds) await runCheckCommand(project, build, { ...watching, copy: { root, env } });
  }

  /** Less those of a package that the copy does not have. */
  #dependencies(): string[] {
    return this.survey.dependencies.filter((path) => {
      const folder = join(this.place.root, dirname(path).replace(/(^|\/)(\.yarn|vendor)$/, ''));
      return isFolder(folder) && resolveRealPath(folder) === folder;
    });
  }

  /** The rule that ignores a file may be missing from the copy's commit, and then `git add` would take it. */
  async #keepIgnored(paths: string[]): Promise<void> {
    const copy = repositoryAt(this.place.root, this.project.requireCheckout().worktree);
    if (!copy || !paths.length) return;
    const untracked = await copy.git.fields([
      'ls-files',
      '-z',
      '-o',
      '--exclude-standard',
      '--directory',
      '--no-empty-directory',
    ]);
    for (const path of paths) {
      const isExposed = untracked.some(
        (it) => `${path}/`.startsWith(it.replace(/\/?$/, '/')) || it.startsWith(`${path}/`),
      );
      if (isExposed) excludeFromGit(copy, `/${path.replace(/[*?[\\]/g, '\\$&')}`);
    }
  }
}
