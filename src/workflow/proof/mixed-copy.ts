// One isolated copy whose changed files are switched between the base's and the branch's, as each run needs them.
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { Git } from '../../project/repo/git/git.ts';
import { splitInlineTests } from '../../project/repo/inline-tests.ts';
import { LONG_GIT_TIMEOUT } from '../../project/repo/start-branch.ts';
import { Refused } from '../../shared/errors.ts';
import { entryExists, isFolder, isSymlink } from '../../shared/files.ts';
import { removeFolder, withTempFolder } from '../../shared/temp-folder.ts';
import { type CheckableCode, loadCheckableCode } from '../checks/checkable-code.ts';
import { type RebuildableCopy, withIsolatedCopy } from '../checks/copy/isolated-copy.ts';
import { forceParentDirs } from '../checks/copy/mirror.ts';
import { exportFiles, readUncommittedPaths, removeWithEmptyFolders } from '../checks/copy/repository.ts';
import type { CheckCommand } from '../checks/find-commands.ts';
import { type CheckCommandOptions, runCheckCommands } from '../checks/run-commands.ts';
import { withTestConfigOf } from '../checks/test-config.ts';
import type { ChangedFile, Side } from './branch-diff.ts';
import { TestRun } from './test-run.ts';

/** Which side gives the code, and which the tests and their configuration. `replaced` maps paths to other texts. */
export interface Mix {
  code: Side;
  tests: Side;
  replaced?: ReadonlyMap<string, string>;
}

export const BRANCH: Mix = { code: 'branch', tests: 'branch' };

/** A side's file as it is, a text of strut's own making, or undefined for no file. */
type Content = Side | { text: string } | undefined;

function contentOf(file: ChangedFile, { code, tests, replaced }: Mix): Content {
  const asContent = (text?: string) => (text === undefined ? undefined : { text });
  const { path, role } = file;
  if (replaced?.has(path)) return asContent(replaced.get(path));
  if (role === 'code' || code === tests) return code;
  if (role === 'test') return tests;
  if (role === 'test-config') {
    const text = withTestConfigOf(path, file[tests], file[code]);
    return text === file[tests] ? tests : asContent(text);
  }
  const source = file[code] && splitInlineTests(path, file[code]).code;
  return asContent(source && `${source}\n${splitInlineTests(path, file[tests] ?? '').tests}`);
}

/** These tools keep their output in step with the source by themselves, and starting again would be slow. */
const INCREMENTAL_OUTPUT = /^target\/$|(^|\/)(\.gradle|node_modules)\/$/;

export class MixedCopy {
  #contents = new Map<string, string>();
  #untracked = new Set<string>();

  private constructor(
    private readonly project: Project,
    private readonly copy: RebuildableCopy,
    private readonly files: readonly ChangedFile[],
    /** Has a folder for each side, with its version of the changed files. */
    private readonly sidesDir: string,
    private readonly signal?: AbortSignal,
  ) {}

  /** Calls `work` with a copy of `branch`, which must be the code on disk. `files` differ from those at `base`. */
  static async use<T>(
    project: Project,
    {
      branch,
      base,
      files,
      signal,
    }: { branch: CheckableCode; base?: CheckableCode; files: readonly ChangedFile[]; signal?: AbortSignal },
    work: (copy: MixedCopy) => Promise<T>,
  ): Promise<T> {
    const { worktree } = project.requireCheckout();
    const { commit } = await worktree.head();
    const { version } = branch;
    // The hashes also show a change that git has been told to overlook.
    const hashed = commit ? version.pathsDifferingFrom((await loadCheckableCode(project, commit)).version) : [];
    const contents = version.exclusion ?? {
      commit,
      fromDisk: [...new Set([...hashed, ...(await readUncommittedPaths(worktree))])],
    };
    const paths = files.map(({ path }) => path);
    const useCopy = (copy: RebuildableCopy) =>
      withTempFolder(async (sidesDir) => {
        if ((await loadCheckableCode(project)).version.hash() !== version.hash())
          throw new Refused('The code changed while it was being copied. Next: run `strut prove` again');
        for (const path of paths.filter((it) => version.files.has(it)))
          copyFile(copy.root, join(sidesDir, 'branch'), path);
        const onBase = paths.filter((path) => base?.version.files.has(path));
        if (base?.version.commit) await exportFiles(worktree, base.version.commit, onBase, join(sidesDir, 'base'));
        const mixed = new MixedCopy(project, copy, files, sidesDir, signal);
        mixed.#contents = new Map(paths.map((path) => [path, JSON.stringify('branch')]));
        mixed.#untracked = new Set(await mixed.#listUntracked());
        return work(mixed);
      });
    return withIsolatedCopy(project, { ...contents, willChange: paths }, useCopy, { signal });
  }

  /** Runs the commands exactly as the project does, on the branch as it is. */
  async runAsIs(commands: CheckCommand[]): Promise<TestRun> {
    return this.#run(BRANCH, commands, {});
  }

  /** Runs only the tests, and of those only `files` if given. */
  run(mix: Mix, commands: CheckCommand[], files?: readonly string[], seconds?: number): Promise<TestRun> {
    return this.#run(mix, commands, { focus: { files }, seconds });
  }

  async #run(mix: Mix, commands: CheckCommand[], options: CheckCommandOptions): Promise<TestRun> {
    const { project, copy, signal } = this;
    await this.#switchTo(mix);
    const present = commands.filter(({ folder }) => isFolder(join(copy.root, folder)));
    const runs = await runCheckCommands(project, present, { ...options, copy, signal, readsTests: true });
    if (signal?.aborted)
      throw new Refused('The proof was interrupted, so nothing is recorded. Next: run `strut prove` again');
    return new TestRun(runs);
  }

  async #switchTo(mix: Mix): Promise<void> {
    const { root } = this.copy;
    const changes = this.files
      .map((file) => ({ ...file, content: contentOf(file, mix) }))
      .filter(({ path, content }) => this.#contents.get(path) !== JSON.stringify(content));
    if (!changes.length) return;
    await this.#removeLeftovers();
    for (const { path } of changes) removeWithEmptyFolders(root, path);
    for (const { path, content } of changes) {
      this.#contents.set(path, JSON.stringify(content));
      const side = typeof content === 'string' ? content : mix.code;
      const stored = join(this.sidesDir, side, path);
      if (content && entryExists(stored) && !isFolder(stored)) copyFile(join(this.sidesDir, side), root, path);
      if (typeof content !== 'object') continue;
      forceParentDirs(root, path);
      // Writing through a link could change a file outside the copy.
      if (isSymlink(join(root, path))) rmSync(join(root, path));
      writeFileSync(join(root, path), content.text);
    }
    if (changes.some(({ role }) => role !== 'test')) await this.copy.rebuild();
  }

  async #listUntracked(): Promise<string[]> {
    const git = new Git(this.copy.root, this.project.caller.env);
    return git.fields(['ls-files', '-z', '--others', '--directory'], LONG_GIT_TIMEOUT);
  }

  /** Removes what the last run wrote, such as a compiled test or a snapshot, so that it cannot decide the next run. */
  async #removeLeftovers(): Promise<void> {
    for (const path of await this.#listUntracked()) {
      const isSwitched = this.files.some(
        (file) => file.path === path || (path.endsWith('/') && file.path.startsWith(path)),
      );
      if (!this.#untracked.has(path) && !isSwitched && !INCREMENTAL_OUTPUT.test(path))
        await removeFolder(join(this.copy.root, path));
    }
  }
}

/** The copy gets a new modification time, by which build tools notice it. */
function copyFile(fromDir: string, toDir: string, path: string): void {
  mkdirSync(toDir, { recursive: true });
  forceParentDirs(toDir, path);
  cpSync(join(fromDir, path), join(toDir, path), { verbatimSymlinks: true });
}
