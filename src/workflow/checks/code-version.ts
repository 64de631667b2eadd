import { join } from 'node:path';
import type { FileClass } from '../../project/policy/policy.ts';
import type { Project } from '../../project/project.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { Git } from '../../project/repo/git/git.ts';
import { splitInlineTests, supportsInlineTests } from '../../project/repo/inline-tests.ts';
import { BadInput } from '../../shared/errors.ts';
import { readText } from '../../shared/files.ts';
import { getOrCompute, lazy } from '../../shared/lazy.ts';
import type { CopyContents } from './copy/repository.ts';
import {
  differingPaths,
  type FileListing,
  hashListing,
  listCommit,
  listPlainFolder,
  listWorktree,
} from './file-listing.ts';
import { unhashedFileMatcher } from './unhashed-files.ts';

/** How the files on disk differ from the code, while the person has uncommitted work that a run excludes. */
export interface ExcludedChanges extends CopyContents {
  /** These count as `commit` has them. */
  excluded: readonly string[];
}

/** Takes the person's uncommitted changes out of a listing of the disk. Undefined if it holds none. */
async function exclude(checkout: Checkout, listing: FileListing): Promise<ExcludedChanges | undefined> {
  const theirs = await checkout.excludedFiles();
  if (theirs.size === 0) return undefined;
  const { commit } = await checkout.head();
  const committed: FileListing = commit ? await listCommit(checkout.worktree.git, commit) : new Map();
  const changed = differingPaths(listing, committed);
  const excluded = changed.filter((path) => theirs.has(path));
  for (const path of excluded) {
    const id = committed.get(path);
    if (id) listing.set(path, id);
    else listing.delete(path);
  }
  return excluded.length ? { commit, excluded, fromDisk: changed.filter((path) => !theirs.has(path)) } : undefined;
}

/** The code at one moment, on disk or in a commit: all that git does not ignore, less the notes on the work. */
export class CodeVersion {
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #classes = new Map<string, FileClass>();

  private constructor(
    private readonly project: Project,
    readonly files: FileListing,
    readonly commit?: string,
    readonly exclusion?: ExcludedChanges,
  ) {}

  static async load(project: Project, revision?: string): Promise<CodeVersion> {
    const { checkout, root, caller } = project;
    const worktree = checkout?.worktree;
    const commit = revision === undefined ? undefined : await worktree?.resolve(revision);
    if (revision !== undefined && !commit) throw new BadInput(`${revision} is no commit in ${root}.`);
    const git = worktree?.git ?? new Git(root, caller.env);
    const [listing, isNote] = await Promise.all([
      commit ? listCommit(git, commit) : worktree ? listWorktree(git, worktree) : listPlainFolder(git),
      unhashedFileMatcher(project, commit),
    ]);
    const exclusion = checkout && !commit ? await exclude(checkout, listing) : undefined;
    for (const path of listing.keys()) if (isNote(path)) listing.delete(path);
    return new CodeVersion(project, listing, commit, exclusion);
  }

  readonly hash = lazy((): string => hashListing(this.files));

  /** The paths of the files of these classes. */
  pathsOf(...classes: FileClass[]): string[] {
    return [...this.files.keys()].filter((path) =>
      classes.includes(getOrCompute(this.#classes, path, () => this.project.classOf(path))),
    );
  }

  read(path: string): Promise<string | undefined> {
    const { checkout, root } = this.project;
    return getOrCompute(this.#texts, path, async () => {
      const commit = this.exclusion?.excluded.includes(path) ? this.exclusion.commit : this.commit;
      return commit ? checkout?.worktree.textAt(commit, path) : readText(join(root, path));
    });
  }

  /** The source files that may hold tests, each parted into its code and its tests. */
  readonly #mixedFiles = lazy(async () => {
    // Reading every script of a large project is slow, and vitest looks inside them only when told to.
    const configs = await Promise.all(
      [...this.files.keys()].filter((path) => /vite(st)?\.config\./.test(path)).map((it) => this.read(it)),
    );
    const inScripts = configs.some((text) => text?.includes('includeSource'));
    const paths = this.pathsOf('source').filter(
      (path) => (inScripts || !/\.[jt]s$/.test(path)) && supportsInlineTests(path),
    );
    return Promise.all(paths.map(async (path) => ({ path, ...splitInlineTests(path, (await this.read(path)) ?? '') })));
  });

  #listing(kind: FileClass): FileListing {
    return new Map(this.pathsOf(kind).map((path) => [path, this.files.get(path) as string]));
  }

  /** Test files, and the tests inside source files. */
  readonly testFiles = lazy(async (): Promise<FileListing> => {
    const listing = this.#listing('test');
    for (const { path, tests } of await this.#mixedFiles())
      if (tests) listing.set(path, tests.replaceAll('\r\n', '\n'));
    return listing;
  });

  readonly testsHash = lazy(async (): Promise<string> => hashListing(await this.testFiles()));

  /** Follows the source files, but not the tests inside them. */
  readonly sourceHash = lazy(async (): Promise<string> => {
    const listing = this.#listing('source');
    for (const { path, code } of await this.#mixedFiles()) listing.set(path, code.replace(/\s+/g, ''));
    return hashListing([...listing].filter(([, content]) => content));
  });

  pathsDifferingFrom(other: CodeVersion): string[] {
    return differingPaths(this.files, other.files);
  }
}
