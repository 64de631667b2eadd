// Subcommands that discard or stash uncommitted changes.
import type { ParsedArgs } from '../../parse-args.ts';
import { isKnown } from '../../program-call.ts';
import type { GitCall, GitSubcommand } from './git-call.ts';

export const unlessHead = (revision?: string): string | undefined =>
  revision && revision !== 'HEAD' && isKnown(revision) ? revision : undefined;

/** Records that files would be overwritten from the index or `source`, unless that resolves a merge conflict. */
export async function flagRestore(git: GitCall, options: ParsedArgs, paths: string[], source?: string): Promise<void> {
  const followsMerge = git.call.earlierEffects.some((effect) => effect.kind === 'merge');
  const picksSide = options.has('--ours --theirs -2 -3 -m --merge --conflict');
  const conflicts = (await git.worktree?.conflicts()) ?? new Set();
  const pathspecs = git.pathspecs(paths);
  const allInConflict = paths.length > 0 && pathspecs.every((path) => conflicts.has(path));
  if (allInConflict || (picksSide && (conflicts.size > 0 || followsMerge))) return;
  git.emitHazard({ name: 'restore-files', files: paths.filter(isKnown), revision: unlessHead(source) }, pathspecs);
}

const restore: GitSubcommand = (git) => {
  const options = git.options({
    withValue: '-s --source --conflict --pathspec-from-file',
    long: '--staged --worktree --ours --theirs',
  });
  if (options.has('-W --worktree') || !options.has('-S --staged'))
    return flagRestore(git, options, options.operands, options.value('-s --source'));
  git.emit({ kind: 'stage', reach: 'none', pathspecs: git.pathspecs(options.operands) });
};

const stash: GitSubcommand = (git) => {
  const options = git.options({ withValue: '-m --message', long: '--include-untracked --all' });
  const [verb = 'push', ...paths] = options.separatorIndex === 0 ? ['push', ...options.operands] : options.operands;
  if (verb === 'drop' || verb === 'clear') git.emitHazard({ name: 'drop-stash' });
  if (verb !== 'push' && verb !== 'save') return;
  const stashes = options.has('-u --include-untracked -a --all') ? 'all' : 'tracked';
  git.emit({ kind: 'stage', reach: 'none', pathspecs: verb === 'push' ? git.pathspecs(paths) : [], stashes });
};

const clean: GitSubcommand = (git) => {
  const options = git.options({ withValue: '-e --exclude', long: '--force --dry-run' });
  const isForced =
    options.has('-f --force') || git.configOverrides.some((setting) => /^clean\.requireforce=/i.test(setting));
  if (isForced && !options.has('-n --dry-run')) git.emitHazard({ name: 'forced-clean' }, ['.']);
};

const overwritesFiles =
  (flags: string): GitSubcommand =>
  (git) => {
    if (git.options().has(flags)) git.emitHazard({ name: 'overwrite-worktree' }, ['.']);
  };

export const WORKTREE_SUBCOMMANDS: Record<string, GitSubcommand> = {
  restore,
  stash,
  clean,
  'checkout-index': overwritesFiles('-f --force'),
  'read-tree': overwritesFiles('--reset'),
};
