import { join } from 'node:path';
import { BadInput } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { lazy, remember } from '../base/lazy.ts';
import type { Project } from '../project/project.ts';
import { Git } from '../repo/git/git.ts';
import { mayHoldTests, splitInlineTests } from '../repo/inline-tests.ts';
import { digestOf, type Listing, listCommit, listPlainFolder, listWorktree } from './listing.ts';

/** The code at one moment, on disk or in a commit: all that git does not ignore, less docs and specs. */
export class CodeVersion {
  readonly files: Listing = new Map();
  readonly #testFiles: Listing = new Map();
  readonly #texts = new Map<string, Promise<string | undefined>>();

  private constructor(
    private readonly project: Project,
    listing: Listing,
    readonly commit?: string,
  ) {
    for (const [path, id] of listing) {
      const kind = project.classOf(path);
      if (kind === 'docs' || kind === 'spec' || path.startsWith('.pipeline/')) continue;
      this.files.set(path, id);
      if (kind === 'test') this.#testFiles.set(path, id);
    }
  }

  static async take(project: Project, revision?: string): Promise<CodeVersion> {
    const worktree = project.checkout?.worktree;
    if (revision === undefined) {
      const git = worktree?.git ?? new Git(project.root, project.workspace.caller.env);
      return new CodeVersion(project, await (worktree ? listWorktree(git, worktree) : listPlainFolder(git)));
    }
    const commit = await worktree?.resolve(revision);
    if (!worktree || !commit) throw new BadInput(`${revision} is no commit in ${project.root}.`);
    return new CodeVersion(project, await listCommit(worktree.git, commit), commit);
  }

  readonly hash = lazy((): string => digestOf(this.files));

  read(path: string): Promise<string | undefined> {
    const { checkout, root } = this.project;
    return remember(this.#texts, path, async () =>
      this.commit ? checkout?.worktree.textAt(this.commit, path) : readText(join(root, path)),
    );
  }

  /** Test files, and the tests inside source files. */
  readonly tests = lazy(async (): Promise<Listing> => {
    const paths = [...this.files.keys()];
    // Reading every script of a large project is slow, and vitest looks inside them only when told to.
    const configs = await Promise.all(
      paths.filter((path) => /vite(st)?\.config\./.test(path)).map((it) => this.read(it)),
    );
    const inScripts = configs.some((text) => text?.includes('includeSource'));
    const holders = paths.filter(
      (path) => (inScripts || !/\.[jt]s$/.test(path)) && mayHoldTests(path) && !this.#testFiles.has(path),
    );
    const inline = await Promise.all(
      holders.map(async (path) => {
        const { tests } = splitInlineTests(path, (await this.read(path)) ?? '');
        return [path, tests.replaceAll('\r\n', '\n')] as const;
      }),
    );
    return new Map([...this.#testFiles, ...inline.filter(([, tests]) => tests)]);
  });

  readonly testsHash = lazy(async (): Promise<string> => digestOf(await this.tests()));

  differingFrom(other: CodeVersion): string[] {
    const paths = new Set([...this.files.keys(), ...other.files.keys()]);
    return [...paths].filter((path) => this.files.get(path) !== other.files.get(path)).sort();
  }
}
