// What a branch owes to reverts and cherry-picks. That code was accepted before, so the gates judge only what is added to it.
import { join } from 'node:path';
import { readText } from '../../shared/files.ts';
import { protectedRefs } from './branch.ts';
import { type Checkout, perCheckout } from './checkout.ts';
import type { Change, FoundReplays, ReplayFinder } from './find-replays.ts';
import { pathsOfChanges } from './reflog.ts';
import { applyReplays, type ReadFile, readAt, readThrough, type Texts } from './replay.ts';

/** Where git notes the commit of a revert or cherry-pick that is not committed yet. */
const REPLAY_NOTES = ['REVERT_HEAD', 'CHERRY_PICK_HEAD', 'MERGE_MSG'];

/** The files of the base, with one replay after another applied to them. */
class ReplayedFiles {
  readonly #read: ReadFile;

  constructor(
    private readonly checkout: Checkout,
    private readonly base: string,
    readonly texts: Texts = new Map(),
  ) {
    this.#read = readThrough(texts, readAt(checkout.worktree, base));
  }

  /** A file that the branch had changed before holds its own work too. There the replays are made afresh, unless `keeps` says no. */
  async add({ replays, texts }: FoundReplays, before: ReadFile, keeps = (_path: string) => false): Promise<void> {
    const isPure = await Promise.all(
      [...texts.keys()].map(async (path) => keeps(path) || (await before(path)) === (await this.#read(path))),
    );
    const { worktree } = this.checkout;
    const afresh = isPure.includes(false) ? await applyReplays(worktree, replays, this.base, this.#read) : texts;
    for (const [at, path] of [...texts.keys()].entries()) {
      const source = isPure[at] ? texts : afresh;
      if (source.has(path)) this.texts.set(path, source.get(path));
    }
  }

  /** Forgets the files that a change returns to their text on the base. */
  async dropUndone({ paths, after }: Change): Promise<void> {
    const atBase = readAt(this.checkout.worktree, this.base);
    for (const path of paths.filter((it) => this.texts.has(it)))
      if ((await after(path)) === (await atBase(path))) this.texts.delete(path);
  }
}

async function committedReplays(checkout: Checkout, finder: ReplayFinder, base: string, tip: string): Promise<Texts> {
  const { worktree } = checkout;
  const files = new ReplayedFiles(checkout, base);
  for (const { commit, parents, ...described } of await finder.commitsUpTo(tip)) {
    const [onto] = parents;
    const change = { ...described, onto, before: readAt(worktree, onto), after: readAt(worktree, commit) };
    await files.add(await finder.findIn(change), change.before);
    await files.dropUndone(change);
  }
  return files.texts;
}

/** Later edits may hide a replay on disk that the index still shows, and a replay may have been unstaged. */
async function uncommittedReplays({ worktree }: Checkout, finder: ReplayFinder, onto: string): Promise<FoundReplays> {
  const [status, conflicts] = await Promise.all([
    worktree.status(),
    worktree.isReplaying() ? worktree.conflicts() : undefined,
  ]);
  const message = REPLAY_NOTES.map((name) => readText(join(worktree.gitDir, name))).join('\n');
  const change = { onto, before: readAt(worktree, onto), message, conflicts };
  const staged = pathsOfChanges(status.filter((entry) => entry.staged));
  const [inIndex, onDisk] = await Promise.all([
    finder.findIn({ ...change, paths: staged, after: readAt(worktree, '') }),
    finder.findIn({ ...change, paths: pathsOfChanges(status), after: (path) => worktree.read(path) }),
  ]);
  return inIndex.replays.length > onDisk.replays.length ? inIndex : onDisk;
}

const replayedTexts = perCheckout(async (checkout): Promise<Texts> => {
  const { worktree, pending, policy } = checkout;
  const [base, head, trunks] = await Promise.all([checkout.base(), checkout.head(), protectedRefs(checkout)]);
  const tip = worktree.range?.tip ?? head.commit;
  if (!base || !tip) return new Map();
  const trunkTips = [...new Set(trunks.map(({ commit }) => commit))];
  const finder = new (await import('./find-replays.ts')).ReplayFinder(checkout, base, tip, trunkTips);
  const key = `replays ${base} ${tip} ${trunkTips} ${JSON.stringify(policy.files)}`;
  const committed = await worktree.cached(key, () => committedReplays(checkout, finder, base, tip));
  if (worktree.range) return committed;

  const isOnDisk = tip === (await worktree.head()).commit;
  const found: FoundReplays = isOnDisk
    ? await uncommittedReplays(checkout, finder, tip)
    : { replays: [], texts: new Map() };
  const atTip = readAt(worktree, tip);
  for (const replay of pending.replays ?? []) {
    if (!(await finder.isTrusted(replay, tip))) continue;
    found.replays.push(replay);
    for (const entry of await applyReplays(worktree, [replay], tip, readThrough(found.texts, atTip)))
      found.texts.set(...entry);
  }
  const files = new ReplayedFiles(checkout, base, new Map(committed));
  // The source that is committed has been judged already, and must not stand in the way of a replay on top of it.
  await files.add(found, atTip, (path) => checkout.classOf(path) === 'source');
  return files.texts;
});

/**
 * A file as the base and the branch's reverts and cherry-picks leave it, or undefined if none of them touched it.
 * `text` is undefined for a file that they delete.
 */
export async function replayedText(
  checkout: Checkout,
  path: string,
): Promise<{ text: string | undefined } | undefined> {
  const texts = await replayedTexts(checkout);
  return texts.has(path) ? { text: texts.get(path) } : undefined;
}
