import type { FileCache } from '../../shared/file-cache.ts';
import { readText } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { splitLines } from '../../shared/text.ts';
import type { WorktreeLocation } from './find-worktree.ts';
import type { Git } from './git/git.ts';
import { gitIgnoreFiles } from './git-source-files.ts';

/** The part of `Worktree` that this needs. */
interface Repository extends WorktreeLocation {
  git: Git;
  cache: FileCache;
  config(): Promise<ReadonlyMap<string, string>>;
}

type Matcher = (path: string) => boolean;

/** A quick filter with no false negatives: it skips `!` patterns, and matches everything if a pattern is hard to read. */
async function compile(text = ''): Promise<Matcher> {
  const patterns = splitLines(text).filter((line) => line && !/^[#!]/.test(line));
  if (!patterns.length) return () => false;
  if (patterns.some((pattern) => /\\[^#!]|\[[:!^\]]/.test(pattern))) return () => true;
  const { default: ignore } = await import('ignore');
  const rules = ignore().add(patterns);
  // A copy each time, because the library remembers every path that it is asked about.
  return (path) => ignore({ allowRelativePaths: true }).add(rules).ignores(path);
}

/** Finds which paths git ignores. Git is run only for paths that some pattern may match. */
export class GitIgnore {
  readonly #answers = new Map<string, boolean>();
  readonly #matchers = new Map<string, Promise<Matcher>>();

  constructor(private readonly worktree: Repository) {}

  async ignoreFilesFor(path: string): Promise<{ file: string; folder: string }[]> {
    const { worktree } = this;
    return gitIgnoreFiles(worktree, worktree.git.env, path, (await worktree.config()).get('core.excludesfile'));
  }

  /** The ignored ones among `paths`. A tracked file is never ignored. */
  async filterIgnored(paths: string[]): Promise<ReadonlySet<string>> {
    const candidates: string[] = [];
    for (const path of paths) if (!this.#answers.has(path) && (await this.#isMatched(path))) candidates.push(path);
    if (candidates.length) {
      const ignored = new Set(await this.#askGit(candidates.map((path) => `./${path}`)));
      for (const path of candidates) this.#answers.set(path, ignored.has(`./${path}`));
    }
    return new Set(paths.filter((path) => this.#answers.get(path)));
  }

  async #askGit(paths: string[]): Promise<string[]> {
    const { git } = this.worktree;
    const options = { input: paths.map((path) => `${path}\0`).join(''), tolerate: [1] };
    return git.fields(['check-ignore', '-z', '--stdin'], options).catch(async () => {
      // When it uses the index, git fails on a path inside a submodule that is not checked out.
      const tracked = new Set(await git.fields(['ls-files', '-z']));
      const matched = await git.fields(['check-ignore', '-z', '--stdin', '--no-index'], options);
      return matched.filter((path) => !tracked.has(path.slice('./'.length)));
    });
  }

  async #isMatched(path: string): Promise<boolean> {
    for (const { file, folder } of path ? await this.ignoreFilesFor(path) : []) {
      const matches = await getOrCompute(this.#matchers, file, () =>
        this.worktree.cache.get(`ignore ${file}`, (watch) => {
          watch([file]);
          return compile(readText(file));
        }),
      );
      if (matches(folder ? path.slice(folder.length + 1) : path)) return true;
    }
    return false;
  }
}
