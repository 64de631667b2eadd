// Finds the reverts and cherry-picks in a change by its content. A commit message only says where else to look.
import { lazy } from '../../shared/lazy.ts';
import { changedLines } from '../../shared/merge-text.ts';
import type { Checkout } from './checkout.ts';
import { applyReplay, type ReadFile, type Replay, type ReplayedFile, readThrough, type Texts } from './replay.ts';
import type { Worktree } from './worktree.ts';

/** How far back a replay is looked for when nothing names its commit, as after `git cherry-pick -n`. */
const RECENT_COMMITS = 200;
/** How many commits are tried for one change, and how many in a row may have changed the same lines. */
const MAX_CANDIDATES = 40;
const MAX_RUN = 8;

interface LoggedCommit {
  commit: string;
  parents: string[];
  /** Its author, date and subject, all of which a cherry-pick keeps. */
  stamp: string;
  message: string;
  /** Empty for a merge, and unless asked for. */
  paths: string[];
}

/** Runs `git log`, newest first, whatever the user's settings for it. */
async function logCommits({ git }: Worktree, revisions: string[], withPaths = false): Promise<LoggedCommit[]> {
  const format = ['-z', '--no-show-signature', '--format=%x00%x00%H %P%x00%at %ae %s%x00.%B', '--ignore-missing'];
  const paths = withPaths ? ['--name-only', '--no-renames', '--no-relative'] : [];
  const output = (await git.bytes(['log', ...format, ...paths, ...revisions, '--'])).toString();
  return output
    .split(/\0\0+/)
    .slice(1)
    .map((record) => {
      const [ids = '', stamp = '', message = '', ...names] = record.split('\0');
      const [commit = '', ...parents] = ids.trim().split(' ');
      return { commit, parents, stamp, message, paths: names.map((name) => name.replace(/^\n/, '')).filter(Boolean) };
    });
}

/** One step of a branch: a commit, or what is not committed yet. */
export interface Change {
  /** The commit that it starts from. */
  onto?: string;
  paths: string[];
  before: ReadFile;
  after: ReadFile;
  /** Text that may name the replayed commits. */
  message: string;
  /** Absent for what is not committed. */
  stamp?: string;
  /** The files in which git has just reported a conflict. They may hold anything for now. */
  conflicts?: ReadonlySet<string>;
}

interface Candidate extends Replay {
  isNamed: boolean;
}

export interface FoundReplays {
  replays: Replay[];
  /** The files as the replays alone would have left them. */
  texts: Texts;
}

const wordsOf = (lines: string[]) => lines.flatMap((line) => line.match(/[\p{L}\p{N}_]+/gu) ?? []);

function distance(before?: string, after?: string): number {
  const { added, removed } = changedLines(before, after);
  return added.length + removed.length;
}

/** Whether going from `before` to `after` makes all the changes that lead to `between`. */
function passesThrough(before?: string, between?: string, after?: string): boolean {
  if (between === undefined || after === undefined) return between === after;
  return distance(before, between) + distance(between, after) <= distance(before, after);
}

/** A resolution keeps what was agreed, takes something from their side, and has no more lines or other words than the two sides. */
function resolvesConflict({ text = '', agreed, disputed }: ReplayedFile, ours = '', resolved = ''): boolean {
  if (!disputed) return false;
  const { added, removed } = changedLines(agreed, resolved);
  const [ourWords, theirWords] = [new Set(wordsOf([ours])), new Set(wordsOf([text]))];
  const words = wordsOf(added);
  const dropped = changedLines(ours, resolved).removed;
  const takesTheirs = words.some((word) => !ourWords.has(word)) || dropped.length > 0 || !distance(ours, resolved);
  const isFromBoth = words.every((word) => ourWords.has(word) || theirWords.has(word));
  return !removed.length && added.length <= disputed.length && takesTheirs && isFromBoth;
}

/** Finds replays of the commits that were there before the branch: reverts of its base's, and picks from a protected branch. */
export class ReplayFinder {
  constructor(
    private readonly checkout: Checkout,
    private readonly base: string,
    private readonly tip: string,
    /** The tips of the protected branches. */
    private readonly trunks: string[],
  ) {}

  /** The commits that `tips` have and the base lacks. */
  #logAhead(tips: string[], options: string[] = [], withPaths = false): Promise<LoggedCommit[]> {
    const ahead = tips.filter((tip) => tip !== this.base);
    const revisions = [...options, '--topo-order', ...ahead, `^${this.base}`];
    return ahead.length ? logCommits(this.checkout.worktree, revisions, withPaths) : Promise.resolve([]);
  }

  /** The branch's commits, from the oldest. */
  async commitsUpTo(tip: string): Promise<LoggedCommit[]> {
    return (await this.#logAhead([tip], ['--no-merges', `-${RECENT_COMMITS}`], true)).reverse();
  }

  /** A protected branch may hold these already, as when CI checks a push to it. None is a cherry-pick of itself. */
  readonly #own = lazy(async () => new Set((await this.#logAhead([this.tip])).map(({ commit }) => commit)));

  /** Nor was any of them picked from a commit that came after it. */
  readonly #later = lazy(async () => {
    const later = await logCommits(this.checkout.worktree, ['--ancestry-path', ...this.trunks, `^${this.tip}`]);
    return new Set(later.map(({ commit }) => commit));
  });

  readonly #pickable = lazy(() => this.#logAhead(this.trunks));

  readonly #recent = lazy(async () => {
    const limit = `-${RECENT_COMMITS}`;
    const [behind, ahead] = await Promise.all([
      logCommits(this.checkout.worktree, [limit, this.base], true),
      this.#logAhead(this.trunks, [limit], true),
    ]);
    return { behind, ahead };
  });

  /** Whether it reverts a commit that `onto` holds, or picks one from a protected branch. */
  async isTrusted({ commit, reverts }: Replay, onto = this.base): Promise<boolean> {
    const args = ['rev-list', '-1', commit, '--not', ...(reverts ? [onto] : this.trunks), '--'];
    return !(await this.checkout.worktree.git.text(args));
  }

  /** In the order in which git would apply them: reverts from the newest, then picks from the oldest. */
  async #candidates({ paths, message, stamp, onto }: Change): Promise<Candidate[]> {
    const ids = (message.match(/\b[0-9a-f]{7,64}\b/g) ?? []).slice(0, MAX_CANDIDATES);
    const [{ behind, ahead }, pickable, mentioned] = await Promise.all([
      this.#recent(),
      stamp ? this.#pickable() : [],
      ids.length ? logCommits(this.checkout.worktree, ['--no-walk', ...ids]).catch(() => []) : [],
    ]);
    const named = [...mentioned, ...pickable.filter((it) => it.stamp === stamp).slice(0, MAX_RUN)];
    const changed = new Set(paths);
    const candidates: Candidate[] = [];
    for (const reverts of [true, false]) {
      const fitting = (reverts ? behind : ahead).filter(
        (it) =>
          named.some(({ commit }) => commit === it.commit) ||
          (it.paths.length && it.paths.every((path) => changed.has(path))),
      );
      const listed = fitting.slice(0, MAX_CANDIDATES);
      // A committed revert of the branch's own commit is left out: it could bring back what no gate has seen.
      for (const it of named) {
        const isListed = listed.some(({ commit }) => commit === it.commit);
        if (!isListed && (await this.isTrusted({ ...it, reverts }, stamp ? this.base : onto))) listed.push(it);
      }
      for (const { commit, parents } of reverts ? listed : listed.toReversed()) {
        if (!reverts && ((await this.#own()).has(commit) || (stamp && (await this.#later()).has(commit)))) continue;
        const isNamed = named.some((it) => it.commit === commit);
        candidates.push(...parents.map((parent) => ({ commit, parent, reverts, isNamed })));
      }
    }
    return candidates;
  }

  /** The files after `run` is applied on top of `done`, if the change holds all of that. */
  async #tryRun(run: Candidate[], done: Texts, change: Change): Promise<Texts | undefined> {
    const texts: Texts = new Map();
    const start = readThrough(done, change.before);
    const read = readThrough(texts, start);
    for (const replay of run) {
      for (const file of await applyReplay(this.checkout.worktree, replay, change.onto, read)) {
        if (file.disputed && (run.length > 1 || (replay.reverts && !replay.isNamed))) return undefined;
        const resolved = await change.after(file.path);
        texts.set(file.path, resolvesConflict(file, await read(file.path), resolved) ? resolved : file.text);
      }
    }
    const files = await Promise.all(
      [...texts].map(async ([path, text]) => {
        const [before, after] = await Promise.all([start(path), change.after(path)]);
        return { path, text, before, after };
      }),
    );
    const changed = files.filter(({ before, text }) => before !== text);
    const holds = ({ path, before, text, after }: (typeof files)[number]) =>
      (change.conflicts?.has(path) && run[0]?.isNamed) || passesThrough(before, text, after);
    if (!changed.length || !changed.every(holds)) return undefined;
    // Tests that are taken back without any code are simply deleted.
    if (run[0]?.reverts && !changed.some(({ path }) => this.checkout.classOf(path, '#!') === 'source'))
      return undefined;
    // Any edit of the lines that a commit added also removes them, so only an exact match shows that it was reverted.
    const isExact = changed.every(({ text, after }) => !distance(text, after));
    if (!isExact && run.some(({ reverts, isNamed }) => reverts && !isNamed)) return undefined;
    return new Map(
      changed.map(({ path, text, after }) => [path, after === undefined || distance(text, after) ? text : after]),
    );
  }

  async findIn(change: Change): Promise<FoundReplays> {
    const replays: Replay[] = [];
    const texts: Texts = new Map();
    let passedOver: Candidate[] = [];
    for (const candidate of change.paths.length ? await this.#candidates(change) : []) {
      if (replays.some(({ commit }) => commit === candidate.commit)) continue;
      // A commit whose lines a later one overwrote shows only together with that one.
      passedOver = [...passedOver.filter(({ reverts }) => reverts === candidate.reverts), candidate].slice(-MAX_RUN);
      for (let length = 1; length <= passedOver.length; length++) {
        const run = passedOver.slice(-length);
        const found = await this.#tryRun(run, texts, change);
        if (!found) continue;
        for (const [path, text] of found) texts.set(path, text);
        replays.push(...run);
        passedOver = [];
        break;
      }
    }
    return { replays, texts };
  }
}
