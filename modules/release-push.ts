// Whether a push to a protected branch only publishes a release, which no pull request could carry or improve.
import type { Effect } from '../src/effects/effect.ts';
import type { PushPlan, PushUpdate } from '../src/effects/timeline/pushes.ts';
import type { Worktree } from '../src/project/repo/worktree.ts';
import { splitLines } from '../src/shared/text.ts';

const VERSION = /\d+\.\d+(?:\.\d+)*(?:-[\w.]+)?/g;
const CHANGELOG = /(^|\/)(change(log|s)|history|news|releases?)(\.(md|rst|txt|adoc))?$/i;

const runsGitWith = (effects: readonly Effect[], word: RegExp): boolean =>
  effects.some((it) => it.kind === 'run' && it.name === 'git' && it.argv.some((arg) => word.test(arg)));

async function onlySetsVersion(worktree: Worktree, from: string, to: string): Promise<boolean> {
  const versions = (await worktree.git.text(['tag', '--points-at', to])).match(VERSION);
  if (!versions || (await worktree.mergeBase(to, [from])) !== from) return false;
  for (const { path } of await worktree.diff(from, to)) {
    if (CHANGELOG.test(path)) continue;
    const [before, after] = await Promise.all([worktree.textAt(from, path), worktree.textAt(to, path)]);
    if (before === undefined || after === undefined) return false;
    const [old, lines] = [splitLines(before), splitLines(after)];
    const fits = (line: string, at: number) =>
      line === old[at] || versions.some((version) => old[at]?.replace(VERSION, version) === line);
    if (old.length !== lines.length || !lines.every(fits)) return false;
  }
  return true;
}

/** It sends tags and leaves the branch where it is, or sends a tagged commit that only sets the tag's version. */
export async function isReleasePush(
  effects: readonly Effect[],
  { checkout: { worktree }, remote, updates }: PushPlan,
  { branch, commit, addsCommit }: PushUpdate,
): Promise<boolean> {
  const pushed = (await worktree.refs()).get(`refs/remotes/${remote}/${branch}`)?.commit;
  // After one of these, the branch is no longer at `commit`.
  const moves = addsCommit || runsGitWith(effects, /^(merge|pull|rebase|reset|cherry-pick|revert|am)$/);
  if (!commit || !pushed || moves || effects.some(({ kind }) => kind === 'merge')) return false;
  if (commit !== pushed) return onlySetsVersion(worktree, pushed, commit);
  return runsGitWith(effects, /^--(follow-)?tags$/) || updates.some((update) => !update.branch && update.commit);
}
