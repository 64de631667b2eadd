// Subcommands that move HEAD or a branch.

import { statOf } from '../../../shared/files.ts';
import type { ParsedArgs } from '../../parse-args.ts';
import { isKnown, UNKNOWN } from '../../program-call.ts';
import type { GitCall, GitSubcommand } from './git-call.ts';
import { printRealGitOutput } from './query-commands.ts';
import { flagRestore, unlessHead } from './worktree-commands.ts';

/** A branch name with unknown parts gets `…` in their place, and so counts as an unprotected branch. */
const displayName = (name: string) => name.replaceAll(UNKNOWN, '…');

/** What `git switch NAME` finds: a local branch, a remote branch to track, or nothing. */
async function destination(git: GitCall, name: string) {
  const refs = [...((await git.worktree?.refs())?.keys() ?? [])];
  if ((await git.revisions()).has(name) || refs.includes(`refs/heads/${name}`)) return { branch: name };
  const start = refs.find((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, '') === name);
  return start ? { branch: name, start, tracks: true } : undefined;
}

async function moveHead(git: GitCall, options: ParsedArgs, mayDetach: boolean): Promise<void> {
  const [typed] = options.operands;
  const target = typed && (await git.expandPrevious(typed));
  if (options.has('-f --force --discard-changes'))
    git.emitHazard({ name: 'forced-switch', revision: unlessHead(target) }, ['.']);
  const created = options.value('-b -B -c -C --create --force-create --orphan');
  if (created) {
    if (options.has('-B -C --force-create'))
      git.emit({ kind: 'merge', revision: target ?? 'HEAD', into: { branch: created }, resets: true });
    const tracks = target?.endsWith(`/${created}`);
    return git.emit({ kind: 'switch', branch: displayName(created), start: target, tracks });
  }
  if (options.has('-d --detach')) return git.emit({ kind: 'switch', start: target });
  if (!target || target === 'HEAD') return;
  if (options.has('-t --track')) {
    return git.emit({ kind: 'switch', branch: target.replace(/^[^/]+\//, ''), start: target, tracks: true });
  }
  const known = await destination(git, target);
  const detaches = !known && mayDetach && (await git.isRevision(target));
  // A name that git does not know yet may be fetched or created earlier on the command line.
  git.emit({ kind: 'switch', ...(known ?? (detaches ? { start: target } : { branch: displayName(target) })) });
}

const HEAD_SYNTAX = {
  withValue: '-b -B -c -C --create --force-create --orphan --conflict --pathspec-from-file',
  attached: '--track',
  long: '--force --discard-changes --detach --ours --theirs --merge --patch',
};

const checkout: GitSubcommand = async (git) => {
  const options = git.options(HEAD_SYNTAX);
  const { operands, separatorIndex } = options;
  if (options.has('-b -B --orphan')) return moveHead(git, options, true);
  const [first = '', ...rest] = operands;
  const isRevision = async () => !isKnown(first) || (await destination(git, first)) || git.isRevision(first);
  const looksLikePath = first !== '' && isKnown(first) && (statOf(git.locate(first)) || /[*?]|\.[a-z]+$/i.test(first));
  const split = separatorIndex ?? ((looksLikePath || rest.length) && !(await isRevision()) ? 0 : 1);
  const paths = operands.slice(split);
  if (paths.length || options.has('-p --patch --pathspec-from-file'))
    return flagRestore(git, options, paths, split ? first : undefined);
  return moveHead(git, options, true);
};

/** Whether a revision is certain to hold every commit of the branch. */
async function leadsOnFromHead(git: GitCall, revision: string): Promise<boolean> {
  const { worktree, call } = git;
  if (revision === 'HEAD') return true;
  if (!worktree || call.earlierEffects.some(({ kind }) => ['commit', 'merge', 'replay'].includes(kind))) return false;
  const revisions = await git.revisions();
  const [head, target] = await Promise.all(['HEAD', revision].map((word) => worktree.resolve(revisions.nearest(word))));
  return Boolean(head && target) && (await worktree.mergeBase(head ?? '', [target ?? ''])) === head;
}

const reset: GitSubcommand = async (git) => {
  const options = git.options({ long: '--hard --soft --mixed --keep --merge' });
  const [first] = options.operands;
  const revision = first && options.separatorIndex !== 0 && !statOf(git.locate(first)) ? first : undefined;
  const paths = options.operands.slice(revision ? 1 : 0);
  if (options.has('--hard')) {
    const dropsCommits = revision !== undefined && !(await leadsOnFromHead(git, revision));
    git.emitHazard({ name: 'hard-reset', revision: unlessHead(revision) }, ['.'], { dropsCommits });
  }
  if (!options.has('--soft')) git.emit({ kind: 'stage', reach: 'none', pathspecs: git.pathspecs(paths) });
  if (revision && !paths.length && (await git.isRevision(revision)))
    git.emit({ kind: 'merge', revision, resets: true });
};

const branch: GitSubcommand = async (git) => {
  const options = git.options({
    withValue: '-u --set-upstream-to --contains --no-contains --merged --no-merged --points-at --sort --format',
    long: '--delete --force --move --show-current --remotes',
  });
  const { operands } = options;
  const forced = options.has('-f --force -D -M -C');
  const upstream = options.value('-u --set-upstream-to');
  if (options.has('--show-current')) return git.call.print(async () => `${(await git.branch()) ?? ''}\n`);
  if (upstream) {
    const name = await git.branch();
    if (name && upstream.endsWith(`/${name}`)) git.emit({ kind: 'switch', branch: name, tracks: true });
  } else if (options.has('-d -D --delete')) {
    const deleted = forced && !options.has('-r --remotes') ? operands.filter(isKnown) : [];
    for (const name of deleted) git.emit({ kind: 'delete-branch', branch: name });
  } else if (options.has('-m -M --move -c -C') && operands.length) {
    const [to = '', from = await git.branch()] = operands.toReversed();
    if (forced) git.emit({ kind: 'merge', revision: from, into: { branch: to } });
    if (from === (await git.branch()) && !options.has('-c -C'))
      git.emit({ kind: 'switch', branch: displayName(to), renames: true });
  } else if (!operands.length || options.has('-l --list')) {
    printRealGitOutput(git, 'branch');
  } else if (forced && operands[0]) {
    git.emit({ kind: 'merge', revision: operands[1] ?? 'HEAD', into: { branch: operands[0] }, resets: true });
  } else if (!options.has('-a --all -r --remotes --unset-upstream --edit-description')) {
    createRef(git, operands);
  }
};

function createRef(git: GitCall, [name, start = 'HEAD']: string[]): void {
  if (name && isKnown(name + start)) git.emit({ kind: 'create-ref', name, start });
}

const tag: GitSubcommand = (git) => {
  const options = git.options({ withValue: '-m --message -F --file -u --local-user --sort --format --cleanup' });
  const queries = '-l --list -n -d --delete -v --verify --contains --no-contains --merged --no-merged --points-at';
  if (!options.has(queries)) createRef(git, options.operands);
};

const updateRef: GitSubcommand = (git) => {
  const options = git.options({ withValue: '-m' });
  const [ref = '', revision] = options.operands;
  const name = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  if (name && options.has('-d')) git.emit({ kind: 'delete-branch', branch: name });
  else if (revision && (name || ref === 'HEAD'))
    git.emit({ kind: 'merge', revision, into: name ? { branch: name } : undefined });
};

export const BRANCH_SUBCOMMANDS: Record<string, GitSubcommand> = {
  checkout,
  switch: (git) => moveHead(git, git.options(HEAD_SYNTAX), false),
  reset,
  branch,
  tag,
  'update-ref': updateRef,
};
