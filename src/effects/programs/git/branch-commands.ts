// Subcommands that move HEAD or a branch.
import { statOf } from '../../../shared/files.ts';
import type { ParsedArgs } from '../../parse-args.ts';
import { isKnown, UNKNOWN } from '../../program-call.ts';
import type { GitCall, GitSubcommand } from './git-call.ts';
import { printRealGitOutput } from './query-commands.ts';

const unlessHead = (revision?: string) => (revision && revision !== 'HEAD' && isKnown(revision) ? revision : undefined);
/** A branch whose name only the running command knows is taken to be a work branch. */
const shown = (name: string) => name.replaceAll(UNKNOWN, '…');

async function discards(git: GitCall, options: ParsedArgs, paths: string[], source?: string): Promise<void> {
  const followsMerge = git.call.earlierEffects.some((effect) => effect.kind === 'merge');
  const picksSide = options.has('--ours --theirs -2 -3 -m --merge --conflict');
  const conflicts = (await git.worktree?.conflicts()) ?? new Set();
  const allInConflict = paths.length > 0 && git.pathspecs(paths).every((path) => conflicts.has(path));
  if (allInConflict || (picksSide && (conflicts.size > 0 || followsMerge))) return;
  git.emitHazard(
    { name: 'restore-files', files: paths.filter(isKnown), revision: unlessHead(source) },
    git.pathspecs(paths),
  );
}

/** Where `git switch NAME` would land: on a branch, on a new one that follows a remote's, or nowhere. */
async function destination(git: GitCall, name: string) {
  const refs = [...((await git.worktree?.refs())?.keys() ?? [])];
  const made = git.earlierSwitches.some(({ branch }) => branch === name);
  if (made || refs.includes(`refs/heads/${name}`)) return { branch: name };
  const start = refs.find((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, '') === name);
  return start ? { branch: name, start, tracks: true } : undefined;
}

async function moveHead(git: GitCall, options: ParsedArgs, mayDetach: boolean): Promise<void> {
  if (options.has('-f --force --discard-changes')) git.emitHazard({ name: 'forced-switch' }, ['.']);
  const [typed] = options.operands;
  const target = typed === '-' ? await git.previousBranch() : typed;
  const created = options.value('-b -B -c -C --create --force-create --orphan');
  if (created) {
    if (options.has('-B -C --force-create'))
      git.emit({ kind: 'merge', revision: target ?? 'HEAD', into: { branch: created } });
    return git.emit({ kind: 'switch', branch: shown(created), start: target, tracks: target?.endsWith(`/${created}`) });
  }
  if (options.has('-d --detach')) return git.emit({ kind: 'switch', start: target });
  if (!target || target === 'HEAD') return;
  if (options.has('-t --track')) {
    return git.emit({ kind: 'switch', branch: target.replace(/^[^/]+\//, ''), start: target, tracks: true });
  }
  const known = await destination(git, target);
  const detaches = !known && mayDetach && isKnown(target) && (await git.worktree?.resolve(target));
  // A name that git does not know yet may be fetched or made earlier in the line.
  git.emit({ kind: 'switch', ...(known ?? (detaches ? { start: target } : { branch: shown(target) })) });
}

const HEAD_SYNTAX = {
  valued: '-b -B -c -C --create --force-create --orphan --conflict --pathspec-from-file',
  attached: '--track',
  long: '--force --discard-changes --detach --ours --theirs --merge --patch',
};

const checkout: GitSubcommand = async (git) => {
  const options = git.options(HEAD_SYNTAX);
  const { operands, separatorIndex: separator } = options;
  if (options.has('-b -B --orphan')) return moveHead(git, options, true);
  const [first = '', ...rest] = operands;
  const isRevision = async () => !isKnown(first) || (await destination(git, first)) || git.worktree?.resolve(first);
  const looksLikePath = first !== '' && isKnown(first) && (statOf(git.locate(first)) || /[*?]|\.[a-z]+$/i.test(first));
  const split = separator ?? ((looksLikePath || rest.length) && !(await isRevision()) ? 0 : 1);
  const paths = operands.slice(split);
  if (paths.length || options.has('-p --patch --pathspec-from-file'))
    return discards(git, options, paths, split ? first : undefined);
  return moveHead(git, options, true);
};

const restore: GitSubcommand = (git) => {
  const options = git.options({
    valued: '-s --source --conflict --pathspec-from-file',
    long: '--staged --worktree --ours --theirs',
  });
  if (options.has('-W --worktree') || !options.has('-S --staged')) {
    return discards(git, options, options.operands, options.value('-s --source'));
  }
  git.emit({ kind: 'stage', reach: 'none', pathspecs: git.pathspecs(options.operands) });
};

const reset: GitSubcommand = async (git) => {
  const options = git.options({ long: '--hard --soft --mixed --keep --merge' });
  const [first] = options.operands;
  const revision = first && options.separatorIndex !== 0 && !statOf(git.locate(first)) ? first : undefined;
  const paths = options.operands.slice(revision ? 1 : 0);
  if (options.has('--hard')) git.emitHazard({ name: 'hard-reset', revision: unlessHead(revision) }, ['.']);
  if (!options.has('--soft')) git.emit({ kind: 'stage', reach: 'none', pathspecs: git.pathspecs(paths) });
  if (revision && !paths.length && isKnown(revision) && (await git.worktree?.resolve(revision)))
    git.emit({ kind: 'merge', revision });
};

const branch: GitSubcommand = async (git) => {
  const options = git.options({
    valued: '-u --set-upstream-to --contains --no-contains --merged --no-merged --points-at --sort --format',
    long: '--delete --force --move --show-current --remotes',
  });
  const { operands } = options;
  const forced = options.has('-f --force -D -M -C');
  const current = () => git.branch();
  const upstream = options.value('-u --set-upstream-to');
  if (options.has('--show-current')) return git.call.print(async () => `${(await current()) ?? ''}\n`);
  if (upstream) {
    const name = await current();
    if (name && upstream.endsWith(`/${name}`)) git.emit({ kind: 'switch', branch: name, tracks: true });
  } else if (options.has('-d -D --delete')) {
    const lost = forced && !options.has('-r --remotes') ? operands.filter(isKnown) : [];
    for (const name of lost) git.emit({ kind: 'delete-branch', branch: name });
  } else if (options.has('-m -M --move -c -C') && operands.length) {
    const [to = '', from = await current()] = operands.toReversed();
    if (forced) git.emit({ kind: 'merge', revision: from, into: { branch: to } });
    if (from === (await current()) && !options.has('-c -C')) git.emit({ kind: 'switch', branch: shown(to) });
  } else if (!operands.length || options.has('-l --list')) {
    printRealGitOutput(git, 'branch');
  } else if (forced && operands[0]) {
    git.emit({ kind: 'merge', revision: operands[1] ?? 'HEAD', into: { branch: operands[0] } });
  }
};

const updateRef: GitSubcommand = (git) => {
  const options = git.options({ valued: '-m' });
  const [ref = '', revision] = options.operands;
  const name = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  if (name && options.has('-d')) git.emit({ kind: 'delete-branch', branch: name });
  else if (revision && (name || ref === 'HEAD'))
    git.emit({ kind: 'merge', revision, into: name ? { branch: name } : undefined });
};

const stash: GitSubcommand = (git) => {
  const options = git.options({ valued: '-m --message', long: '--include-untracked --all' });
  const [verb = 'push', ...paths] = options.separatorIndex === 0 ? ['push', ...options.operands] : options.operands;
  if (verb === 'drop' || verb === 'clear') {
    git.emitHazard({ name: 'drop-stash' });
  } else if (verb === 'push' || verb === 'save') {
    const stashes = options.has('-u --include-untracked -a --all') ? 'all' : 'tracked';
    git.emit({ kind: 'stage', reach: 'none', pathspecs: verb === 'push' ? git.pathspecs(paths) : [], stashes });
  }
};

const clean: GitSubcommand = (git) => {
  const options = git.options({ valued: '-e --exclude', long: '--force --dry-run' });
  const isForced =
    options.has('-f --force') || git.configOverrides.some((setting) => /^clean\.requireforce=/i.test(setting));
  if (!isForced || options.has('-n --dry-run')) return;
  git.emitHazard({ name: 'forced-clean' }, ['.']);
};

const overwritesFiles =
  (flags: string): GitSubcommand =>
  (git) => {
    if (git.options().has(flags)) git.emitHazard({ name: 'overwrite-worktree' }, ['.']);
  };

export const BRANCH_SUBCOMMANDS: Record<string, GitSubcommand> = {
  checkout,
  switch: (git) => moveHead(git, git.options(HEAD_SYNTAX), false),
  restore,
  reset,
  branch,
  'update-ref': updateRef,
  stash,
  clean,
  'checkout-index': overwritesFiles('-f --force'),
  'read-tree': overwritesFiles('--reset'),
};
