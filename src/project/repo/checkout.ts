import { join } from 'node:path';
import type { WatchFiles } from '../../shared/file-cache.ts';
import { sha256 } from '../../shared/hash.ts';
import { getOrCompute, lazy } from '../../shared/lazy.ts';
import type { Policy } from '../policy/policy.ts';
import { type BranchInfo, protectedBranchMatcher, protectedRefs, readBranchInfo } from './branch.ts';
import type { FileClassifier } from './file-class.ts';
import { gitConfigFiles, pathAndDescendants } from './git-source-files.ts';
import { findParentBranch, type ParentBranch } from './parent-branch.ts';
import type { Replay } from './replay.ts';
import type { Head, Worktree } from './worktree.ts';

/** A change that a tool call has yet to make. With neither `content` nor `from`, the new text is unknown. */
export interface PendingFile {
  deleted?: boolean;
  content?: string;
  /** The file that is moved here. */
  from?: string;
}

interface PendingRef {
  /** The existing commit that it starts from. */
  start?: string;
  committed?: boolean;
  /** What was typed for the start of a new branch. */
  from?: string;
  /** The branch's name before the tool call. */
  renames?: string;
}

interface Pending {
  head?: Head;
  tracks?: boolean;
  /** Branches and tags that the tool call creates or commits on. */
  branches: ReadonlyMap<string, PendingRef>;
  replays?: Replay[];
  files: ReadonlyMap<string, PendingFile>;
}

/** A worktree with its policy: as it is now or, through `pending`, as it would be after part of a tool call. */
export class Checkout {
  constructor(
    readonly worktree: Worktree,
    readonly policy: Policy,
    readonly classOf: FileClassifier,
    /** The person's uncommitted files, which are not part of the branch's work. */
    readonly excludedFiles: () => Promise<ReadonlySet<string>>,
    readonly pending: Pending = { branches: new Map(), files: new Map() },
  ) {}

  withFiles(files: Iterable<readonly [string, PendingFile]>): Checkout {
    return this.#with({ files: new Map([...this.pending.files, ...files]) });
  }

  /** The checkout after switching to a branch, or detaching. A branch that does not exist yet begins at `start`. */
  async withBranch(
    branch: string | undefined,
    { tracks = false, start = 'HEAD', renames = false } = {},
  ): Promise<Checkout> {
    const head = await this.head();
    if (branch && branch === head.branch) return this.#with({ tracks: tracks || this.pending.tracks });
    const commit = (branch && (await this.#tipOf(branch))) || (await this.resolve(start)) || head.commit;
    const branches = new Map(this.pending.branches);
    if (branch && !branches.has(branch)) {
      const committed = !(await this.hasBranch(branch)) && this.hasPendingCommitOn(start);
      const old = renames ? { renames: head.branch, ...branches.get(head.branch ?? '') } : {};
      branches.set(branch, { from: start, ...old, start: commit, committed });
    }
    return this.#with({ head: { branch, commit }, tracks, branches });
  }

  /** The checkout after making a branch or a tag, without switching to it. */
  async withRef(name: string, from: string): Promise<Checkout> {
    const ref = { start: await this.resolve(from), committed: this.hasPendingCommitOn(from), from };
    return this.#with({ branches: new Map(this.pending.branches).set(name, ref) });
  }

  withReplays(replays: Replay[]): Checkout {
    return this.#with({ replays: [...(this.pending.replays ?? []), ...replays] });
  }

  async withCommit(): Promise<Checkout> {
    const { branch = 'HEAD', commit } = await this.head();
    const ref = { ...this.pending.branches.get(branch), start: commit, committed: true };
    const branches = new Map(this.pending.branches).set(branch, ref);
    return this.#with({ head: await this.head(), branches });
  }

  /** Whether the tool call has committed on this branch by now. If so, `resolve` gives an older commit than the real tip. */
  hasPendingCommitOn(revision: string): boolean {
    const branch = ['HEAD', '@'].includes(revision) ? (this.pending.head?.branch ?? 'HEAD') : revision;
    return this.pending.branches.get(branch.replace('refs/heads/', ''))?.committed ?? false;
  }

  /** The existing commit that a revision would name, given the pending switches and new branches. */
  async resolve(revision: string): Promise<string | undefined> {
    const [, name = '', steps] = /^(.*?)([~^].*|@\{(?:u|upstream|push)\}.*)?$/is.exec(revision) ?? [];
    const head = ['HEAD', '@', ''].includes(name) ? await this.head() : undefined;
    if (steps?.startsWith('@')) return this.worktree.resolve((head?.branch ?? name) + steps);
    const commit = head ? head.commit : await this.#tipOf(name);
    if (!commit) return head ? undefined : this.worktree.resolve(revision);
    return steps ? this.worktree.resolve(commit + steps) : commit;
  }

  async #tipOf(branch: string): Promise<string | undefined> {
    return (await this.worktree.refs()).get(`refs/heads/${branch}`)?.commit ?? this.pending.branches.get(branch)?.start;
  }

  #with(change: Partial<Pending>): Checkout {
    return new Checkout(this.worktree, this.policy, this.classOf, this.excludedFiles, { ...this.pending, ...change });
  }

  async head(): Promise<Head> {
    return this.pending.head ?? this.worktree.head();
  }

  readonly branch = lazy(
    (): Promise<BranchInfo> => this.head().then(({ branch }) => readBranchInfo(this, branch, this.pending.tracks)),
  );

  async isProtected(name: string): Promise<boolean> {
    return (await protectedBranchMatcher(this))(name);
  }

  async hasBranch(name: string): Promise<boolean> {
    return (await this.worktree.refs()).has(`refs/heads/${name}`);
  }

  /** The commit that the branch's own work starts from. Absent if there is none, so that every file counts as changed. */
  readonly base = lazy(async (): Promise<string | undefined> => (await this.parent())?.commit ?? this.trunkBase());

  /** The work branch that this one is stacked on, if any. */
  readonly parent = lazy(async (): Promise<ParentBranch | undefined> => {
    const [{ branch, commit }, fork] = await Promise.all([this.head(), this.trunkBase()]);
    if (!branch || !commit || !fork || commit === fork || this.worktree.range) return undefined;
    return findParentBranch(this, { ...this.pending.branches.get(branch), branch, commit }, fork);
  });

  /** The commit where the branch, with any that it is stacked on, forked from a protected one. */
  readonly trunkBase = lazy(async (): Promise<string | undefined> => {
    if (this.worktree.range) return this.worktree.range.mergeBase;
    const { commit } = await this.head();
    if (!commit) return undefined;
    const tips = (await protectedRefs(this)).map((ref) => ref.commit);
    const fork = await this.worktree.mergeBase(commit, tips);
    // A shallow or single-branch clone may lack the fork. Without this, all its tests and specs would look new.
    const start = fork ? undefined : await this.worktree.partialCloneStart();
    return start ? ((await this.worktree.mergeBase(commit, [start])) ?? start) : fork;
  });

  /**
   * Caches a value computed from the checkout without its pending changes, until the commits, index, file classes, excluded
   * files or watched files change. Undefined if caching is off, or if a switch, move or delete is pending.
   */
  async cached<T>(name: string, compute: (current: Checkout, watch: WatchFiles) => Promise<T>): Promise<T | undefined> {
    const { worktree, policy, pending } = this;
    if (!worktree.cache.enabled || pending.head || [...pending.files.values()].some(({ deleted }) => deleted))
      return undefined;
    const excluded = sha256([...(await this.excludedFiles())].join('\0'));
    const key = [name, excluded, await this.base(), (await this.head()).commit, JSON.stringify(policy.files)].join(' ');
    return worktree.cached(key, (watch) => {
      watch([worktree.indexPath, ...gitConfigFiles(worktree, worktree.git.env)]);
      return compute(new Checkout(worktree, policy, this.classOf, this.excludedFiles), watch);
    });
  }

  /** Watches a file or a folder, and the ignore files that could apply to it. */
  async watchPath(watch: WatchFiles, path: string): Promise<void> {
    watch(pathAndDescendants(join(this.worktree.root, path)));
    watch((await this.worktree.ignores.ignoreFilesFor(path)).map(({ file }) => file));
  }

  /** The files that a pending switch would replace, each with whether it would be deleted. */
  readonly #switched = lazy(async (): Promise<ReadonlyMap<string, boolean>> => {
    if (!this.pending.head) return new Map();
    const changes = await this.worktree.diff((await this.worktree.head()).commit, this.pending.head.commit);
    return new Map(
      changes.flatMap(({ path, from, deleted }) => [[path, deleted], ...(from ? [[from, true] as const] : [])]),
    );
  });

  /** A file's text after the pending changes. If the new text is unknown, the current text. */
  async read(path: string): Promise<string | undefined> {
    const { deleted, content, from = path } = this.pending.files.get(path) ?? {};
    if (deleted || content !== undefined) return content;
    if ((await this.#switched()).has(from)) return this.worktree.textAt(this.pending.head?.commit ?? '', from);
    return this.worktree.read(from);
  }

  /** Whether the file would be written with text that strut cannot predict. */
  hasUnknownContent(path: string): boolean {
    const pending = this.pending.files.get(path);
    return pending !== undefined && !pending.deleted && pending.content === undefined && !pending.from;
  }

  /** Names in a folder, sorted. One that a pending change removes may still be listed. */
  async list(dir: string): Promise<string[]> {
    const pendingNames = [...this.pending.files.keys(), ...(await this.#switched()).keys()]
      .filter((path) => path.startsWith(`${dir}/`))
      .map((path) => path.slice(dir.length + 1).split('/')[0] as string);
    return [...new Set([...(await this.worktree.list(dir)), ...pendingNames])].sort();
  }
}

/** Memoises a function of a checkout. The result also accepts undefined, for a plain folder, and then returns undefined. */
export function perCheckout<T>(compute: (checkout: Checkout) => T) {
  const results = new WeakMap<Checkout, T>();
  function get(checkout: Checkout): T;
  function get(checkout: Checkout | undefined): T | undefined;
  function get(checkout: Checkout | undefined): T | undefined {
    return checkout && getOrCompute(results, checkout, () => compute(checkout));
  }
  return get;
}
