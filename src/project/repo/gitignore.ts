import { readText } from '../../shared/files.ts';
import { getOrCompute } from '../../shared/lazy.ts';
import { splitLines } from '../../shared/text.ts';
import { gitIgnoreFiles } from './git-source-files.ts';
import type { Worktree } from './worktree.ts';

type Matcher = (path: string) => boolean;

/** Exceptions are left out, and a file with escapes or classes takes everything, so this errs only towards asking git. */
async function compile(text = ''): Promise<Matcher> {
  const patterns = splitLines(text).filter((line) => line && !/^[#!]/.test(line));
  if (!patterns.length) return () => false;
  if (patterns.some((pattern) => /\\[^#!]|\[[:!^\]]/.test(pattern))) return () => true;
  const { default: ignore } = await import('ignore');
  const rules = ignore().add(patterns);
  // A copy each time, because the library remembers every path that it is asked about.
  return (path) => ignore({ allowRelativePaths: true }).add(rules).ignores(path);
}

/** Which paths git ignores. Only one that some pattern matches costs a git process. */
export class GitIgnore {
  readonly #answers = new Map<string, boolean>();
  readonly #matchers = new Map<string, Promise<Matcher>>();

  constructor(private readonly worktree: Worktree) {}

  async ignoreFilesFor(path: string): Promise<{ file: string; folder: string }[]> {
    const { worktree } = this;
    return gitIgnoreFiles(worktree, worktree.git.env, (await worktree.config()).get('core.excludesfile'), path);
  }

  /** A tracked file never is. */
  async filterIgnored(paths: string[]): Promise<ReadonlySet<string>> {
    const doubtful: string[] = [];
    for (const path of paths) if (!this.#answers.has(path) && (await this.#isMatched(path))) doubtful.push(path);
    if (doubtful.length) {
      const ignored = new Set(await this.#ask(doubtful.map((path) => `./${path}`)));
      for (const path of doubtful) this.#answers.set(path, ignored.has(`./${path}`));
    }
    return new Set(paths.filter((path) => this.#answers.get(path)));
  }

  async #ask(paths: string[]): Promise<string[]> {
    const { git } = this.worktree;
    const options = { input: paths.map((path) => `${path}\0`).join(''), tolerate: [1] };
    return git.fields(['check-ignore', '-z', '--stdin'], options).catch(async () => {
      // With the index, git gives up at a path in a submodule that is not checked out.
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
