import { dirname, join } from 'node:path';
import type { Env } from '../../shared/caller.ts';
import { type FileCache, NO_CACHE, type WatchFiles } from '../../shared/file-cache.ts';
import { decodeUtf8, listDir, readText, statOf } from '../../shared/files.ts';
import { getOrCompute, lazy } from '../../shared/lazy.ts';
import { isBare, type WorktreeLocation } from './find-worktree.ts';
import { Git, type GitTimeoutState } from './git/git.ts';
import {
  type PathChange,
  parseCatFileBatch,
  parseGitConfig,
  parseGitStatus,
  parseNameStatus,
  type StatusEntry,
} from './git/git-output.ts';
import { withoutPlaceholders } from './git/placeholders.ts';
import { configFilesOfSetting, gitConfigFiles, refFiles } from './git-source-files.ts';
import { GitIgnore } from './gitignore.ts';

export interface Ref {
  commit: string;
  /** The ref that a symbolic one points to. */
  target?: string;
}

export interface Head {
  /** Absent when detached. A rebase in progress counts as its branch. */
  branch?: string;
  /** Absent before the first commit. */
  commit?: string;
}

const REBASES = ['rebase-merge', 'rebase-apply'];
const REPLAYS = ['CHERRY_PICK_HEAD', 'REVERT_HEAD'];
const OPERATIONS = ['MERGE_HEAD', 'SQUASH_MSG', ...REPLAYS, ...REBASES];
const STATUS = ['status', '--porcelain', '-z', '-uall', '--renames', '--ignore-submodules'];
const branchIn = (ref = '') => /refs\/heads\/(.+)/.exec(ref)?.[1];

/** Git's view of one worktree, with most answers memoised. Nothing here knows strut's policy. */
export class Worktree {
  readonly root: string;
  readonly gitDir: string;
  readonly commonDir: string;
  readonly git: Git;
  /** Set by `strut ci`, which is told the branch's commits and must not work them out from this clone's branches. */
  readonly range?: { mergeBase: string; tip: string };
  readonly #diffs = new Map<string, Promise<PathChange[]>>();
  readonly #mergeBases = new Map<string, Promise<string>>();
  readonly ignores: GitIgnore = new GitIgnore(this);
  #blobBatch?: { names: string[]; blobs: Promise<(Buffer | undefined)[]> };

  constructor(
    { root, gitDir, commonDir }: WorktreeLocation,
    env: Env,
    readonly cache: FileCache = NO_CACHE,
    timeoutState?: GitTimeoutState,
  ) {
    this.root = root;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    // Without a ceiling, git would answer for the enclosing repository if this one were broken.
    this.git = new Git(root, { ...env, GIT_CEILING_DIRECTORIES: dirname(root) }, timeoutState);
  }

  readonly isBare = lazy(() => isBare(this));

  /** The part of a cache key that names this worktree and the variables that can change git's answers. */
  readonly #cacheScope = lazy(() => {
    const affectsGit = /^(GIT_.*|HOME|PATH|XDG_CONFIG_HOME)$/;
    const variables = Object.entries(this.git.env).filter(([name]) => affectsGit.test(name));
    return `${this.root} ${this.gitDir} ${variables.join()}`;
  });

  /** Caches a value for this worktree between calls, until a file that `compute` watches changes. */
  cached<T>(name: string, compute: (watch: WatchFiles) => Promise<T>): Promise<T> {
    return this.cache.get(`${name} ${this.#cacheScope()}`, compute);
  }

  get indexPath(): string {
    return join(this.gitDir, 'index');
  }

  /** Local and remote-tracking branches by full name. */
  readonly refs = lazy(
    (): Promise<ReadonlyMap<string, Ref>> =>
      this.cached('refs', async (watch) => {
        watch(refFiles(this));
        const format = '--format=%(refname) %(objectname) %(symref)';
        const lines = await this.git.text(['for-each-ref', format, 'refs/heads', 'refs/remotes']);
        const rows = lines ? lines.split('\n').map((line) => line.split(' ')) : [];
        return new Map(rows.map(([name = '', commit = '', target]) => [name, { commit, target: target || undefined }]));
      }),
  );

  /** The last value of each git setting. Sections and keys are in lower case, but a subsection keeps its case. */
  readonly config = lazy(
    (): Promise<ReadonlyMap<string, string>> =>
      this.cached('config', async (watch) => {
        const standardFiles = gitConfigFiles(this, this.git.env);
        watch(standardFiles);
        const settings = parseGitConfig(await this.git.fields(['config', '--list', '--show-origin', '-z']));
        const found = settings.flatMap((setting) => configFilesOfSetting(this, this.git.env, setting));
        watch([...new Set(found)].filter((file) => !standardFiles.includes(file)));
        return new Map(settings.map(({ key, value }) => [key, value]));
      }),
  );

  readonly head = lazy(async (): Promise<Head> => {
    let head = readText(join(this.gitDir, 'HEAD'))?.trim();
    // With reftable storage, the HEAD file holds only this placeholder.
    if (head === 'ref: refs/heads/.invalid')
      head = await this.git.text(['symbolic-ref', '-q', 'HEAD'], { tolerate: [1] });
    const branch = branchIn(head);
    if (branch) return { branch, commit: (await this.refs()).get(`refs/heads/${branch}`)?.commit };
    const rebased = REBASES.map((dir) => branchIn(readText(join(this.gitDir, dir, 'head-name')))).find(Boolean);
    return { branch: rebased, commit: head || (await this.resolve('HEAD')) };
  });

  async remotes(): Promise<string[]> {
    return [...(await this.config()).keys()].flatMap((key) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  }

  /** False for a single-branch or bare clone, which cannot tell what branches its remote has. */
  async fetchesAllBranches(remote: string): Promise<boolean> {
    return /\*:refs\/remotes\//.test((await this.config()).get(`remote.${remote}.fetch`) ?? '');
  }

  /** The first commit checked out in a shallow or single-branch clone, which may lack the trunk. Undefined in a full clone. */
  async partialCloneStart(): Promise<string | undefined> {
    const fetchesAll = await Promise.all((await this.remotes()).map((remote) => this.fetchesAllBranches(remote)));
    if (fetchesAll.every(Boolean) && !statOf(join(this.commonDir, 'shallow'))) return undefined;
    return (await this.git.text(['rev-list', '--walk-reflogs', 'HEAD', '--'])).split('\n').at(-1) || undefined;
  }

  /** The folders of the submodules that are checked out. */
  async submodules(): Promise<string[]> {
    const args = ['config', '-z', '--file', '.gitmodules', '--get-regexp', String.raw`^submodule\..*\.path$`];
    const settings = await this.git.fields(args, { tolerate: [1] });
    const folders = settings.map((setting) => join(this.root, setting.slice(setting.indexOf('\n') + 1)));
    return folders.filter((folder) => folder.length > this.root.length && statOf(join(folder, '.git')));
  }

  /** Uncommitted changes, untracked files included. */
  readonly status = lazy(
    async (): Promise<StatusEntry[]> =>
      this.isBare() ? [] : withoutPlaceholders(this.root, parseGitStatus(await this.git.fields(STATUS))),
  );

  /** A merge, rebase, cherry-pick or revert is waiting to be finished. */
  isMidOperation(): boolean {
    return OPERATIONS.some((name) => statOf(join(this.gitDir, name)));
  }

  /** The operation that is waiting is a cherry-pick or revert, and no part of a rebase. */
  isReplaying(): boolean {
    const waiting = OPERATIONS.filter((name) => statOf(join(this.gitDir, name)));
    return waiting.length > 0 && waiting.every((name) => REPLAYS.includes(name));
  }

  /** Files with a conflict and, until the operation ends, those already marked as resolved. */
  readonly conflicts = lazy((): Promise<ReadonlySet<string>> => {
    const resolved = this.isMidOperation() ? ['--resolve-undo'] : [];
    return this.cached(`conflicts ${resolved}`, async (watch) => {
      watch([this.indexPath]);
      const entries = await this.git.fields(['ls-files', '-z', '--unmerged', ...resolved]);
      return new Set(entries.map((entry) => entry.slice(entry.indexOf('\t') + 1)));
    });
  });

  async resolve(revision: string): Promise<string | undefined> {
    if (revision.includes('\0')) return undefined; // a process argument cannot hold a NUL
    const args = ['rev-parse', '-q', '--verify', '--end-of-options', `${revision}^{commit}`];
    return (await this.git.text(args, { tolerate: [1, 128] })) || undefined;
  }

  /** The nearest ancestor that `commit` shares with any of `others`. */
  async mergeBase(commit: string, others: string[]): Promise<string | undefined> {
    if (others.includes(commit)) return commit;
    if (!others.length) return undefined;
    const args = ['merge-base', commit, ...new Set(others)];
    const ask = (watch: WatchFiles) => {
      watch([join(this.commonDir, 'shallow'), join(this.commonDir, 'refs', 'replace')]);
      return this.git.text(args, { tolerate: [1] });
    };
    return (await getOrCompute(this.#mergeBases, args.join(), () => this.cached(args.join(), ask))) || undefined;
  }

  /** How many commits of a local branch no remote and no other branch has. */
  async commitsOnlyOn(branch: string): Promise<number> {
    const tip = (await this.refs()).get(`refs/heads/${branch}`)?.commit;
    const count = tip && ['rev-list', '--count', tip, '--not', '--remotes', `--exclude=${branch}`, '--branches'];
    return count ? Number(await this.git.text(count)) : 0;
  }

  /** The files that differ between two commits. An absent commit stands for the empty tree. */
  diff(from: string | undefined, to: string | undefined): Promise<PathChange[]> {
    return getOrCompute(this.#diffs, `${from} ${to}`, async () => {
      if (from === to) return [];
      const trees = [from ?? (await this.emptyTree()), to ?? (await this.emptyTree())];
      return parseNameStatus(await this.git.fields(['diff-tree', '-r', '-z', '-M', '--name-status', ...trees]));
    });
  }

  readonly emptyTree = lazy(() => this.git.text(['hash-object', '-t', 'tree', '--stdin']));

  /** A file as it is now. */
  async read(path: string): Promise<string | undefined> {
    return readText(join(this.root, path));
  }

  async list(dir: string): Promise<string[]> {
    return listDir(join(this.root, dir)).map(({ name }) => name);
  }

  /** A file's text in a commit, or in the index if `commit` is `''`. Requests made in one tick share one git process. */
  async textAt(commit: string, path: string): Promise<string | undefined> {
    if (/[\r\n]/.test(path)) return this.git.text(['cat-file', 'blob', `${commit}:${path}`], { tolerate: [128] });
    if (!this.#blobBatch) {
      const names: string[] = [];
      const blobs = new Promise(setImmediate).then(async () => {
        this.#blobBatch = undefined;
        return parseCatFileBatch(await this.git.bytes(['cat-file', '--batch'], { input: `${names.join('\n')}\n` }));
      });
      this.#blobBatch = { names, blobs };
    }
    const { names, blobs } = this.#blobBatch;
    const index = names.push(`${commit}:${this.isBare() ? '' : './'}${path}`) - 1;
    const blob = (await blobs)[index];
    return blob && decodeUtf8(blob);
  }

  /** Tracked and untracked files beneath a folder, without the ignored ones. */
  filesUnder(dir: string): Promise<string[]> {
    return this.git.fields(['ls-files', '-z', '-co', '--exclude-standard', '--', `:(literal)${dir || '.'}`]);
  }
}
