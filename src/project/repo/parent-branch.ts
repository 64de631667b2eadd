// Finds the work branch that another is stacked on. Commits alone cannot tell a parent from a child or a backup, so reflogs decide.
import { splitLines } from '../../shared/text.ts';
import { branchNameOfRef, protectedBranchMatcher, protectedRefs, type Repository } from './branch.ts';
import { refFiles } from './git-source-files.ts';
import type { Worktree } from './worktree.ts';

export interface ParentBranch {
  /** Absent once the parent has been squashed into a protected branch and deleted. */
  name?: string;
  /** The newest of the parent's commits that the branch holds. */
  commit: string;
}

interface ReflogEntry {
  branch: string;
  commit: string;
  subject: string;
}

/** The ways in which a branch takes over commits, with what was typed for them. A rebase names the commit itself. */
const ARRIVAL =
  /^(?:branch: (?:Created from|Reset to)|reset: moving to(?! HEAD| @| ORIG_HEAD)|merge|pull) ?(.*?)(?::.*)?$/;
const REBASED = /^(?:rebase|pull).*finish.* onto ([0-9a-f]+)$/;
const CREATED = /^branch: Created from (.*)/;
const RENAMED = /^Branch: renamed refs\/heads\/(\S+) to /i;
const BACKUP_NAME = /(^|[^a-z])(backup|bak|old|copy|wip|tmp|temp|save|snapshot)([^a-z]|$)/i;
/** How many other branches are compared with one that has no history on this machine. */
const MAX_COMPARED = 10;

/** Newest first for each branch. */
async function readReflogs({ git }: Worktree, which: string): Promise<ReflogEntry[]> {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--format=%gD %H %gs', which, '--'];
  return splitLines(await git.text(args, { tolerate: [128] })).map((line) => {
    const [, ref = '', commit = '', subject = ''] = /^(\S+)@\{.*?\} (\w+) ?(.*)/.exec(line) ?? [];
    return { branch: branchNameOfRef(ref), commit, subject };
  });
}

const namesOf = (branch: string, reflog: ReflogEntry[]): string[] => [
  branch,
  ...reflog.flatMap(({ subject }) => RENAMED.exec(subject)?.[1] ?? []),
];

/** Whether what was typed is a remote's copy of a branch with one of these names. */
const isCopyOf = (names: string[], typed: string): boolean =>
  names.includes(typed.replace(/^(refs\/)?(remotes\/)?[^/ ]+[/ ]/, ''));

/** The commit at which a branch was cut from another. Undefined for one that came from a remote. */
function cutAt(names: string[], reflog: ReflogEntry[]): string | undefined {
  const first = reflog.at(-1);
  const from = CREATED.exec(first?.subject ?? '')?.[1];
  return from === undefined || isCopyOf(names, from) ? undefined : first?.commit;
}

/** Whether the protected branch at `trunk` has changed every file that the commits up to `commit` change. */
async function isSquashedInto(worktree: Worktree, commit: string, trunk: string): Promise<boolean> {
  const fork = await worktree.mergeBase(commit, [trunk]);
  if (!fork || fork === trunk) return false;
  const [own, merged] = await Promise.all([worktree.diff(fork, commit), worktree.diff(fork, trunk)]);
  const paths = new Set(merged.map(({ path }) => path));
  return own.length > 0 && own.every(({ path }) => paths.has(path));
}

class ParentSearch {
  readonly #names: string[];

  constructor(
    private readonly repository: Repository,
    names: string[],
    private readonly reflog: ReflogEntry[],
    /** The commits since the protected branch, newest first, each with its parents. */
    private readonly commits: ReadonlyMap<string, string[]>,
  ) {
    this.#names = names.flatMap((name) => namesOf(name, reflog));
  }

  /** The commits that the branch took from elsewhere, newest first. One that builds on its own work came from a child. */
  #arrivals(): string[] {
    const taken = new Set<string | undefined>();
    const own = new Set<string>();
    for (const { commit, subject } of this.reflog) {
      const typed = ARRIVAL.exec(subject)?.[1];
      const isMerge = /Merge made|^commit \(merge\)/.test(subject);
      if (typed === undefined) {
        if (/^(commit|cherry-pick|revert|am)\b/.test(subject) || REBASED.test(subject)) own.add(commit);
      } else if (isCopyOf(this.#names, typed) || /^pull( -\S+)*:/.test(subject)) continue;
      else if (!isMerge) taken.add(commit);
      if (isMerge) taken.add(this.commits.get(commit)?.[1]);
      const onto = REBASED.exec(subject)?.[1];
      if (onto) taken.add(onto);
      if (onto === commit) own.delete(commit);
    }
    for (const [commit, parents] of [...this.commits].reverse()) if (parents.some((it) => own.has(it))) own.add(commit);
    return [...this.commits.keys()].filter((commit) => taken.has(commit) && !own.has(commit));
  }

  /** The other work branches that hold a commit, by name, each with its tips. */
  async #branchesWith(commit: string): Promise<[name: string, tip: string][]> {
    const format = '--format=%(refname) %(objectname) %(symref)';
    const args = [
      'for-each-ref',
      format,
      '--sort=-committerdate',
      `--contains=${commit}`,
      'refs/heads',
      'refs/remotes',
    ];
    return splitLines(await this.repository.worktree.git.text(args)).flatMap((line) => {
      const [ref = '', tip = '', target] = line.split(' ');
      return target ? [] : [[branchNameOfRef(ref), tip]];
    });
  }

  async find(): Promise<ParentBranch | undefined> {
    const { repository, reflog, commits } = this;
    const { worktree } = repository;
    const arrivals = this.#arrivals();
    const isFromRemote = !cutAt(this.#names, reflog);
    if (!arrivals.length && !isFromRemote) return undefined;

    const isProtected = await protectedBranchMatcher(repository);
    const reflogs = await readReflogs(worktree, '--branches');
    // A branch that once had this one's name is the same work, set aside.
    const setAside = reflogs.filter(({ subject }) => this.#names.includes(RENAMED.exec(subject)?.[1] ?? ''));
    const own = new Set([...this.#names, ...setAside.map(({ branch }) => branch)]);
    const isOther = (name: string) => !own.has(name) && !isProtected(name);
    const entries = reflogs.filter(({ branch }) => isOther(branch));
    const visited = new Set(reflog.map(({ commit }) => commit));
    const wasCutFromHere = (name: string) => {
      const its = entries.filter(({ branch }) => branch === name);
      return visited.has(cutAt(namesOf(name, its), its) ?? '');
    };
    const mayBeParent = ([name]: [string, string]) => isOther(name) && !wasCutFromHere(name);

    for (const commit of arrivals) {
      const holders = await this.#branchesWith(commit);
      // The parent may have been amended or rebased since, so that only its reflog still has the commit.
      const maker = entries.find(
        (it) => it.commit === commit && /^(commit|cherry-pick|revert|rebase)/.test(it.subject),
      );
      const [holder] = holders.filter(mayBeParent).sort(([, a], [, b]) => Number(b === commit) - Number(a === commit));
      const name = maker?.branch ?? holder?.[0];
      if (name) return { name, commit };
      for (const trunk of await protectedRefs(repository))
        if (await isSquashedInto(worktree, commit, trunk.commit)) return { commit };
    }
    const oldest = [...commits.keys()].at(-1);
    return isFromRemote && oldest ? this.#guess((await this.#branchesWith(oldest)).filter(mayBeParent)) : undefined;
  }

  /**
   * A branch that came from a remote has no history here. Its parent is a branch that ends inside it, or one that a
   * file in their shared commits is named after, as a spec is.
   */
  async #guess(others: [name: string, tip: string][]): Promise<ParentBranch | undefined> {
    const { worktree } = this.repository;
    const order = [...this.commits.keys()];
    const [head = '', fork] = [order[0], this.commits.get(order.at(-1) ?? '')?.[0]];
    const found: ParentBranch[] = [];
    for (const [name, tip] of others.slice(0, MAX_COMPARED)) {
      const commit = this.commits.has(tip) ? tip : await worktree.mergeBase(head, [tip]);
      if (!commit || !this.commits.has(commit)) continue;
      const parts = new Set(
        (await worktree.diff(fork, commit)).flatMap(({ path }) => path.replace(/\.md$/, '').split('/')),
      );
      const isNamed = (branch: string) => parts.has(branch.replace(/.*\//, ''));
      const isBackup = BACKUP_NAME.test(name) || this.#names.some((own) => name.includes(own) || isNamed(own));
      if (!isBackup && (isNamed(name) || (commit === tip && tip !== head))) found.push({ name, commit });
    }
    return found.sort((a, b) => order.indexOf(a.commit) - order.indexOf(b.commit))[0];
  }
}

/** A work branch at a commit. One that a tool call has yet to make has `from`, or the name that it `renames`. */
interface WorkBranch {
  branch: string;
  commit: string;
  from?: string;
  renames?: string;
}

/** The work branch whose commits another builds on, since `fork`, where that one left a protected branch. */
export async function findParentBranch(
  repository: Repository,
  { branch, commit, from = 'HEAD', renames = branch }: WorkBranch,
  fork: string,
): Promise<ParentBranch | undefined> {
  const { worktree, policy } = repository;
  const key = ['parent', branch, renames, from, commit, fork, policy.branches.protected].join(' ');
  const { parent } = await worktree.cached(key, async (watch) => {
    watch(refFiles(worktree));
    const [reflog, listed] = await Promise.all([
      (await worktree.refs()).has(`refs/heads/${renames}`)
        ? readReflogs(worktree, `refs/heads/${renames}`)
        : [{ branch, commit, subject: `branch: Created from ${from}` }],
      worktree.git.text(['rev-list', '--parents', '--topo-order', commit, `^${fork}`, '--']),
    ]);
    const rows = splitLines(listed).map((line) => line.split(' '));
    const commits = new Map(rows.map(([id = '', ...parents]) => [id, parents]));
    const parent = await new ParentSearch(repository, [branch, renames], reflog, commits).find();
    // Once the branch has merged the protected one that the parent was squashed into, that is the nearer base.
    return { parent: parent && (await isSquashedInto(worktree, parent.commit, fork)) ? undefined : parent };
  });
  return parent;
}
