import { join } from 'node:path';
import type { Env } from '../base/caller.ts';
import { decode, readText, statOf } from '../base/files.ts';
import { lazy, remember } from '../base/lazy.ts';
import { Git } from './git.ts';
import { type PathChange, readBatch, readNameStatus, readStatus, type StatusEntry } from './git-output.ts';
import type { WorktreeLocation } from './locate.ts';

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
const OPERATIONS = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'SQUASH_MSG', ...REBASES];
const branchIn = (ref = '') => /refs\/heads\/(.+)/.exec(ref)?.[1];

/** What git says of one worktree as it is now. Nothing here knows strut's policy. */
export class Worktree {
  readonly root: string;
  readonly gitDir: string;
  readonly commonDir: string;
  readonly git: Git;
  readonly #diffs = new Map<string, Promise<PathChange[]>>();
  readonly #mergeBases = new Map<string, Promise<string>>();
  readonly #ignored = new Map<string, boolean>();
  #blobBatch?: { names: string[]; blobs: Promise<(Buffer | undefined)[]> };

  constructor({ root, gitDir, commonDir }: WorktreeLocation, env: Env) {
    this.root = root;
    this.gitDir = gitDir;
    this.commonDir = commonDir;
    this.git = new Git(root, env);
  }

  /** Local and remote-tracking branches by full name. */
  readonly refs = lazy(async (): Promise<ReadonlyMap<string, Ref>> => {
    const format = '--format=%(refname) %(objectname) %(symref)';
    const lines = await this.git.text(['for-each-ref', format, 'refs/heads', 'refs/remotes']);
    const rows = lines ? lines.split('\n').map((line) => line.split(' ')) : [];
    return new Map(rows.map(([name = '', commit = '', target]) => [name, { commit, target: target || undefined }]));
  });

  /** The last value of each key. Git spells sections and keys in lower case, and keeps the case between them. */
  readonly config = lazy(async (): Promise<ReadonlyMap<string, string>> => {
    const entries = await this.git.fields(['config', '--list', '-z']);
    return new Map(entries.map((entry) => entry.split('\n')).map(([key = '', ...value]) => [key, value.join('\n')]));
  });

  readonly head = lazy(async (): Promise<Head> => {
    let head = readText(join(this.gitDir, 'HEAD'))?.trim();
    // With reftable storage the file is only a stand-in.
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

  /** Uncommitted changes, untracked files included. */
  readonly status = lazy(
    async (): Promise<StatusEntry[]> =>
      readStatus(await this.git.fields(['status', '--porcelain', '-z', '-uall', '--renames', '--ignore-submodules'])),
  );

  /** A merge, rebase, cherry-pick or revert is waiting to be finished. */
  isMidOperation(): boolean {
    return OPERATIONS.some((name) => statOf(join(this.gitDir, name)));
  }

  /** Files with a conflict and, until the operation ends, those already marked as resolved. */
  readonly conflicts = lazy(async (): Promise<ReadonlySet<string>> => {
    const resolved = this.isMidOperation() ? ['--resolve-undo'] : [];
    const entries = await this.git.fields(['ls-files', '-z', '--unmerged', ...resolved]);
    return new Set(entries.map((entry) => entry.slice(entry.indexOf('\t') + 1)));
  });

  async resolve(revision: string): Promise<string | undefined> {
    if (revision.includes('\0')) return undefined; // no process can be given one
    const args = ['rev-parse', '-q', '--verify', '--end-of-options', `${revision}^{commit}`];
    return (await this.git.text(args, { tolerate: [1, 128] })) || undefined;
  }

  /** The nearest ancestor that `commit` shares with any of `others`. */
  async mergeBase(commit: string, others: string[]): Promise<string | undefined> {
    if (others.includes(commit)) return commit;
    if (!others.length) return undefined;
    const args = ['merge-base', commit, ...new Set(others)];
    return (await remember(this.#mergeBases, args.join(), () => this.git.text(args, { tolerate: [1] }))) || undefined;
  }

  /** How many commits of a local branch no remote and no other branch has. */
  async commitsOnlyOn(branch: string): Promise<number> {
    const tip = (await this.refs()).get(`refs/heads/${branch}`)?.commit;
    const count = tip && ['rev-list', '--count', tip, '--not', '--remotes', `--exclude=${branch}`, '--branches'];
    return count ? Number(await this.git.text(count)) : 0;
  }

  /** An absent commit stands for the empty tree. */
  diff(from: string | undefined, to: string | undefined): Promise<PathChange[]> {
    return remember(this.#diffs, `${from} ${to}`, async () => {
      if (from === to) return [];
      const trees = [from ?? (await this.emptyTree()), to ?? (await this.emptyTree())];
      return readNameStatus(await this.git.fields(['diff-tree', '-r', '-z', '-M', '--name-status', ...trees]));
    });
  }

  readonly emptyTree = lazy(() => this.git.text(['hash-object', '-t', 'tree', '--stdin']));

  /** A file as a commit holds it, or the index does (`''`). Requests made together share one git process. */
  async textAt(commit: string, path: string): Promise<string | undefined> {
    if (/[\r\n]/.test(path)) return this.git.text(['cat-file', 'blob', `${commit}:${path}`], { tolerate: [128] });
    if (!this.#blobBatch) {
      const names: string[] = [];
      const blobs = new Promise(setImmediate).then(async () => {
        this.#blobBatch = undefined;
        return readBatch(await this.git.bytes(['cat-file', '--batch'], { input: `${names.join('\n')}\n` }));
      });
      this.#blobBatch = { names, blobs };
    }
    const { names, blobs } = this.#blobBatch;
    const place = names.push(`${commit}:./${path}`) - 1;
    const blob = (await blobs)[place];
    return blob && decode(blob);
  }

  /** Those of `paths` that git ignores. A tracked file never is. */
  async ignoredAmong(paths: string[]): Promise<ReadonlySet<string>> {
    const unknown = paths.filter((path) => !this.#ignored.has(path));
    if (unknown.length) {
      const input = unknown.map((path) => `./${path}\0`).join('');
      const ignored = new Set(await this.git.fields(['check-ignore', '-z', '--stdin'], { input, tolerate: [1] }));
      for (const path of unknown) this.#ignored.set(path, ignored.has(`./${path}`));
    }
    return new Set(paths.filter((path) => this.#ignored.get(path)));
  }

  /** Tracked and untracked files beneath a folder, less the ignored ones. */
  filesUnder(dir: string): Promise<string[]> {
    return this.git.fields(['ls-files', '-z', '-co', '--exclude-standard', '--', `:(literal)${dir || '.'}`]);
  }
}
