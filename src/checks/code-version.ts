import { join } from 'node:path';
import { BadInput } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { lazy, remember } from '../base/lazy.ts';
import type { FileClass } from '../policy/policy.ts';
import type { Project } from '../project/project.ts';
import type { Checkout } from '../repo/checkout.ts';
import { Git } from '../repo/git/git.ts';
import { mayHoldTests, splitInlineTests } from '../repo/inline-tests.ts';
import type { CopyContents } from './copy/repository.ts';
import { differingPaths, digestOf, type Listing, listCommit, listPlainFolder, listWorktree } from './listing.ts';
import { noteMatcher } from './notes.ts';

/** How the files on disk differ from the code, while the person has uncommitted work that a run excludes. */
export interface Exclusion extends CopyContents {
  /** These count as `commit` has them. */
  excluded: readonly string[];
}

/** Takes the person's uncommitted changes out of a listing of the disk. Undefined if it holds none. */
async function exclude(checkout: Checkout, listing: Listing): Promise<Exclusion | undefined> {
  const theirs = await checkout.excluded();
  if (theirs.size === 0) return undefined;
  const { commit } = await checkout.head();
  const committed: Listing = commit ? await listCommit(checkout.worktree.git, commit) : new Map();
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
    readonly files: Listing,
    readonly commit?: string,
    readonly exclusion?: Exclusion,
  ) {}

  static async take(project: Project, revision?: string): Promise<CodeVersion> {
    const { checkout, root, workspace } = project;
    const worktree = checkout?.worktree;
    const commit = revision === undefined ? undefined : await worktree?.resolve(revision);
    if (revision !== undefined && !commit) throw new BadInput(`${revision} is no commit in ${root}.`);
    const git = worktree?.git ?? new Git(root, workspace.caller.env);
    const [listing, isNote] = await Promise.all([
      commit ? listCommit(git, commit) : worktree ? listWorktree(git, worktree) : listPlainFolder(git),
      noteMatcher(project, commit),
    ]);
    const exclusion = checkout && !commit ? await exclude(checkout, listing) : undefined;
    for (const path of listing.keys()) if (isNote(path)) listing.delete(path);
    return new CodeVersion(project, listing, commit, exclusion);
  }

  readonly hash = lazy((): string => digestOf(this.files));

  /** The paths of the files of these classes. */
  pathsOf(...classes: FileClass[]): string[] {
    return [...this.files.keys()].filter((path) =>
      classes.includes(remember(this.#classes, path, () => this.project.classOf(path))),
    );
  }

  read(path: string): Promise<string | undefined> {
    const { checkout, root } = this.project;
    return remember(this.#texts, path, async () => {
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
    const paths = this.pathsOf('source').filter((path) => (inScripts || !/\.[jt]s$/.test(path)) && mayHoldTests(path));
    return Promise.all(paths.map(async (path) => ({ path, ...splitInlineTests(path, (await this.read(path)) ?? '') })));
  });

  #listing(kind: FileClass): Listing {
    return new Map(this.pathsOf(kind).map((path) => [path, this.files.get(path) as string]));
  }

  /** Test files, and the tests inside source files. */
  readonly tests = lazy(async (): Promise<Listing> => {
    const listing = this.#listing('test');
    for (const { path, tests } of await this.#mixedFiles())
      if (tests) listing.set(path, tests.replaceAll('\r\n', '\n'));
    return listing;
  });

  readonly testsHash = lazy(async (): Promise<string> => digestOf(await this.tests()));

  /** Follows the source files, but not the tests inside them. */
  readonly sourceHash = lazy(async (): Promise<string> => {
    const listing = this.#listing('source');
    for (const { path, code } of await this.#mixedFiles()) listing.set(path, code.replace(/\s+/g, ''));
    return digestOf([...listing].filter(([, content]) => content));
  });

  differingFrom(other: CodeVersion): string[] {
    return differingPaths(this.files, other.files);
  }
}
