// Makes a checkout of a project's files runnable, from what the original has installed. It needs no network.
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Env } from '../../base/caller.ts';
import { isFolder, isTaken, isWithin, realLocation } from '../../base/files.ts';
import { sample } from '../../base/text.ts';
import type { Project } from '../../project/project.ts';
import { excludeFromGit, UNHURRIED } from '../../repo/start-branch.ts';
import type { Worktree } from '../../repo/worktree.ts';
import { runCommand, type Watching } from '../run.ts';
import { staleOutput } from './build-output.ts';
import { type CopyPlace, DependencyCopier } from './dependency-copier.ts';
import { activated, cargoSettings, NO_HARD_LINKS, pnpmSettings, relocatedEnv } from './environment.ts';
import { copyIgnored, isTooLarge } from './ignored-files.ts';
import { mavenSettings } from './maven.ts';
import { manifestsOf, nestingFor, pathDependencies } from './path-dependencies.ts';
import { pythonEnvironment } from './python.ts';
import { type CopyContents, repositoryAt } from './repository.ts';
import { isVirtualEnv, type Untracked, untrackedIn } from './untracked.ts';

const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|requirements.*\.txt|Pipfile)$/;

/** What the original has, beyond the files in git, that a copy needs. */
export interface Survey extends Untracked {
  manifests: string[];
  /** What the manifests name outside the project. */
  outside: string[];
  /** The route from the folder that holds a copy to its root. It is empty unless something lies outside. */
  nesting: string;
}

export async function surveyOf(worktree: Worktree): Promise<Survey> {
  const [manifests, untracked] = await Promise.all([manifestsOf(worktree), untrackedIn(worktree)]);
  const outside = pathDependencies(worktree.root, manifests);
  return { ...untracked, manifests, outside, nesting: nestingFor(worktree.root, outside) };
}

export interface Destination extends CopyPlace {
  /** The folder within which path dependencies may be put beside the root. */
  top: string;
  /** The code will be worked on, so package managers may install what it comes to need. */
  isLasting?: boolean;
}

export class RunnableCopy {
  readonly copier: DependencyCopier;

  constructor(
    private readonly project: Project,
    private readonly survey: Survey,
    private readonly place: Destination,
    private readonly watching: Watching = {},
  ) {
    this.copier = new DependencyCopier(project.root, place, watching.signal);
  }

  /** So that `addDependencies` takes them afresh. */
  async removeDependencies(): Promise<void> {
    const { git } = this.project.requireCheckout().worktree;
    const paths = this.#dependencies().map((path) => `:(literal)${path}`);
    if (paths.length) await git.at(this.place.root).text(['clean', '-qffdx', '--', ...paths], UNHURRIED);
  }

  /** Copies those that are not there yet, and gives the environment to run in. */
  async addDependencies(): Promise<Env> {
    const { project, survey, place, copier } = this;
    const { env } = project.workspace.caller;
    const { root, support, isLasting = false } = place;
    const named = (pattern: RegExp) => survey.manifests.filter((file) => pattern.test(basename(file)));
    const dependencies = this.#dependencies();
    for (const path of dependencies) copier.add(join(project.root, path), join(root, path));
    for (const path of survey.outside) {
      const beside = resolve(root, relative(project.root, path));
      if (isWithin(place.top, beside)) copier.add(path, beside);
    }
    const hasOwn = dependencies.some((path) => isVirtualEnv(join(project.root, path)));
    const venv = named(PYTHON_MANIFEST).length
      ? await pythonEnvironment(project.root, env, { copier, support, hasOwn })
      : undefined;
    await copier.copy();
    await this.#keepIgnored(dependencies);

    const isRust = named(/^Cargo\.toml$/).length > 0;
    const target = join(isTaken(join(root, 'Cargo.toml')) ? root : support, 'target');
    if (isRust && !isTaken(target)) copier.keep(target);
    const relocated = relocatedEnv(env, copier.relocation);
    return {
      ...relocated,
      ...NO_HARD_LINKS,
      ...pnpmSettings(root, isLasting),
      ...(venv && activated(venv, relocated)),
      // uv would build the project again because its files are new, and fetch the build backend for that.
      ...((hasOwn || env.UV_PROJECT_ENVIRONMENT) && !isLasting && { UV_NO_SYNC: '1' }),
      ...(isRust && cargoSettings(target)),
      ...(await mavenSettings(named(/^pom\.xml$/), relocated, support)),
    };
  }

  /** Copies the other ignored files, and builds what was built from other code than `contents`. */
  async addIgnoredFiles(contents: CopyContents, env: Env): Promise<void> {
    const { project, survey, watching } = this;
    const { root } = this.place;
    const { stale, builds } = await staleOutput(project, root, contents, survey.others);
    const wanted = survey.others.filter((path) => !stale.has(path));
    const large = wanted.filter((path) => isTooLarge(join(project.root, path)));
    if (large.length) watching.onOutput?.(`Too large for the copy, and left out: ${sample(large)}.\n`);
    const paths = wanted.filter((path) => !large.includes(path));
    await copyIgnored(project.root, root, paths, this.copier.relocation, watching.signal);
    await this.#keepIgnored(paths);
    if (builds.length) watching.onOutput?.(`Building in the copy, as other code made ${sample([...stale])}.\n`);
    // If one fails, the checks fail for want of its output, as they would in a fresh clone.
    for (const build of builds) await runCommand(project, build, { ...watching, copy: { root, env } });
  }

  /** Less those of a package that the copy does not have. */
  #dependencies(): string[] {
    return this.survey.dependencies.filter((path) => {
      const folder = join(this.place.root, dirname(path).replace(/(^|\/)(\.yarn|vendor)$/, ''));
      return isFolder(folder) && realLocation(folder) === folder;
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
