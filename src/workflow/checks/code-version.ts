import { join } from 'node:path';
import type { FileClass } from '../../project/policy/policy.ts';
import type { Project } from '../../project/project.ts';
import { type Checkout, perCheckout } from '../../project/repo/checkout.ts';
import { splitInlineTests, supportsInlineTests } from '../../project/repo/inline-tests.ts';
import { BadInput } from '../../shared/errors.ts';
import { readText } from '../../shared/files.ts';
import { getOrCompute, lazy } from '../../shared/lazy.ts';
import type { CopyContents } from './copy/repository.ts';
import { differingPaths, type FileListing, hashListing, listCommit, listDisk } from './file-listing.ts';
import { unhashedFileMatcher } from './unhashed-files.ts';

/** Describes a copy of the project without the person's uncommitted changes, which a workflow run excludes. */
export interface ExcludedChanges extends CopyContents {
  /** The files that count with their content in `commit`, and not with that on disk. */
  excluded: readonly string[];
}

const commitListings = perCheckout(() => new Map<string, Promise<FileListing>>());

/** A commit never changes, so git is asked once. Callers share the listing and must not modify it. */
const listingAt = (checkout: Checkout, commit: string): Promise<FileListing> =>
  getOrCompute(commitListings(checkout), commit, () => listCommit(checkout.worktree.git, commit));

/** Reverts the person's uncommitted changes in a listing of the disk. Returns undefined if it has none. */
async function revertExcluded(checkout: Checkout, listing: FileListing): Promise<ExcludedChanges | undefined> {
  const userFiles = await checkout.excludedFiles();
  if (userFiles.size === 0) return undefined;
  const { commit } = await checkout.head();
  const committed: FileListing = commit ? await listingAt(checkout, commit) : new Map();
  const changed = differingPaths(listing, committed);
  const excluded = changed.filter((path) => userFiles.has(path));
  for (const path of excluded) {
    const id = committed.get(path);
    if (id) listing.set(path, id);
    else listing.delete(path);
  }
  return excluded.length ? { commit, excluded, fromDisk: changed.filter((path) => !userFiles.has(path)) } : undefined;
}

/** Most revisions are already the id of a branch's tip, which needs no git process to resolve. */
async function resolveCommit({ worktree }: Checkout, revision: string): Promise<string | undefined> {
  const isTip = [...(await worktree.refs()).values()].some(({ commit }) => commit === revision);
  return isTip ? revision : worktree.resolve(revision);
}

/** A snapshot of the code, on disk or in a commit: every file that git does not ignore, except the unhashed files. */
export class CodeVersion {
  readonly #texts = new Map<string, Promise<string | undefined>>();
  readonly #classes = new Map<string, FileClass>();

  private constructor(
    private readonly project: Project,
    readonly files: FileListing,
    readonly commit?: string,
    readonly exclusion?: ExcludedChanges,
  ) {}

  /** Loads the code at `revision`, or without one the code on disk. */
  static async load(project: Project, revision?: string): Promise<CodeVersion> {
    const { checkout, root } = project;
    const commit = revision === undefined ? undefined : checkout && (await resolveCommit(checkout, revision));
    if (revision !== undefined && !commit) throw new BadInput(`${revision} is no commit in ${root}.`);
    const listed = checkout && commit ? listingAt(checkout, commit) : listDisk(project);
    const [listing, isUnhashed] = await Promise.all([listed, unhashedFileMatcher(project, commit)]);
    const exclusion = checkout && !commit ? await revertExcluded(checkout, listing) : undefined;
    const files = commit ? new Map(listing) : listing;
    for (const path of files.keys()) if (isUnhashed(path)) files.delete(path);
    return new CodeVersion(project, files, commit, exclusion);
  }

  readonly hash = lazy((): string => hashListing(this.files));

  /** The paths of all files in any of these classes. */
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

  /** The source files that may contain inline tests, each split into its code and its tests. */
  readonly #splitSources = lazy(async () => {
    // Reading every JavaScript file is slow, and Vitest runs inline tests only if `includeSource` is set.
    const configPaths = [...this.files.keys()].filter((path) => /vite(st)?\.config\./.test(path));
    const configs = await Promise.all(configPaths.map((path) => this.read(path)));
    const hasInlineJsTests = configs.some((text) => text?.includes('includeSource'));
    const paths = this.pathsOf('source').filter(
      (path) => (hasInlineJsTests || !/\.[jt]s$/.test(path)) && supportsInlineTests(path),
    );
    return Promise.all(paths.map(async (path) => ({ path, ...splitInlineTests(path, (await this.read(path)) ?? '') })));
  });

  #listing(kind: FileClass): FileListing {
    return new Map(this.pathsOf(kind).map((path) => [path, this.files.get(path) as string]));
  }

  /** Test files, and the tests inside source files. */
  readonly testFiles = lazy(async (): Promise<FileListing> => {
    const listing = this.#listing('test');
    for (const { path, tests } of await this.#splitSources())
      if (tests) listing.set(path, tests.replaceAll('\r\n', '\n'));
    return listing;
  });

  readonly testsHash = lazy(async (): Promise<string> => hashListing(await this.testFiles()));

  /** A hash of the source files, without their inline tests. */
  readonly sourceHash = lazy(async (): Promise<string> => {
    const listing = this.#listing('source');
    for (const { path, code } of await this.#splitSources()) listing.set(path, code.replace(/\s+/g, ''));
    return hashListing([...listing].filter(([, content]) => content));
  });

  pathsDifferingFrom(other: CodeVersion): string[] {
    return differingPaths(this.files, other.files);
  }
}
