// Cherry-pick and revert, which write what the difference between two commits makes of the files.
import { join } from 'node:path';
import { applyReplays, type Replay, readAt, readThrough, type Texts } from '../../../project/repo/replay.ts';
import type { Worktree } from '../../../project/repo/worktree.ts';
import { relativePosixPath } from '../../../shared/files.ts';
import { splitLines } from '../../../shared/text.ts';
import { isKnown } from '../../program-call.ts';
import type { GitCall, GitSubcommand } from './git-call.ts';

const SYNTAX = {
  withValue: '-m --mainline -X --strategy-option --strategy --cleanup',
  attached: '-S',
  long: '--no-commit --mainline --abort --continue --quit --skip',
};

/** What the line has written since it last left for an existing branch. */
function writtenEarlier(git: GitCall, { root }: Worktree, isNew: (branch?: string) => boolean): Texts {
  const texts: Texts = new Map();
  for (const effect of git.call.earlierEffects) {
    if (effect.kind === 'switch' && (effect.start || !isNew(effect.branch))) texts.clear();
    if (effect.kind === 'delete') texts.set(relativePosixPath(root, effect.path), undefined);
    if (effect.kind === 'write' && effect.content !== undefined)
      texts.set(relativePosixPath(root, effect.path), effect.content);
  }
  return texts;
}

const replay =
  (reverts: boolean): GitSubcommand =>
  async (git) => {
    const options = git.options(SYNTAX);
    const { worktree } = git;
    if (options.has('--abort --continue --quit --skip') || !worktree || !options.operands.length) return;
    const revisions = await git.revisions();
    const named = options.operands.map((word) => (isKnown(word) ? revisions.existing(word) : undefined));
    if (!named.every((word) => word !== undefined)) return git.call.markOpaque();

    const args = ['rev-list', '--parents', '--no-walk=unsorted', '--end-of-options', ...named, '--'];
    const listed = splitLines(await worktree.git.text(args, { tolerate: [128] }));
    // A commit that git does not know yet may be fetched earlier on the line.
    if (!listed.length) return git.call.markOpaque();
    const isRange = named.some((word) => /^\^|\.\.|\^[!-]/.test(word));
    const mainline = Number(options.value('-m --mainline') ?? 1);
    const replays = (isRange && !reverts ? listed.toReversed() : listed).map((line): Replay => {
      const ids = line.split(' ');
      return { commit: ids[0] as string, parent: ids[mainline] ?? ids[1], reverts };
    });

    const [onto, refs] = await Promise.all([worktree.resolve(revisions.nearest('HEAD')), worktree.refs()]);
    const earlier = writtenEarlier(git, worktree, (branch) => !refs.has(`refs/heads/${branch}`));
    const texts = await applyReplays(worktree, replays, onto, readThrough(earlier, readAt(worktree, onto)));
    const commits = !options.has('-n --no-commit');
    git.emit({ kind: 'replay', replays, commits });
    for (const [file, content] of texts) {
      const path = join(worktree.root, file);
      git.call.emit(content === undefined ? { kind: 'delete', path } : { kind: 'write', path, content });
    }
    if (!commits && texts.size) git.emit({ kind: 'stage', reach: 'all', pathspecs: [...texts.keys()] });
  };

export const REPLAY_SUBCOMMANDS: Record<string, GitSubcommand> = { 'cherry-pick': replay(false), revert: replay(true) };
