// Subcommands that discard or stash uncommitted changes.
import { join } from 'node:path';
import { pathspecMatcher } from '../../../project/repo/pathspec.ts';
import { worktreeRoots } from '../../../project/repo/worktree-roots.ts';
import { resolveRealPath } from '../../../shared/files.ts';
import type { FileState } from '../../effect.ts';
import { withinLimit } from '../../file-effects.ts';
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
  const revision = unlessHead(source);
  const fromIndex = !source && !options.has('-S --staged');
  git.emitHazard({ name: 'restore-files', files: paths.filter(isKnown), revision, fromIndex }, pathspecs);
  if (source && source !== 'HEAD' && !options.has('--help')) await emitFilesOf(git, revision, pathspecs);
}

/** Taking files from another commit is a change like any other, so the gates are shown it. */
async function emitFilesOf(git: GitCall, revision: string | undefined, pathspecs: string[]): Promise<void> {
  const { worktree, call } = git;
  const revisions = await git.revisions();
  const [commit, head] = await Promise.all(
    [revision, 'HEAD'].map((word) => word && worktree?.resolve(revisions.nearest(word))),
  );
  if (!worktree || !commit) return call.markOpaque();
  const isNamed = pathspecMatcher(pathspecs);
  const paths = (await worktree.diff(head, commit)).flatMap(({ path, deleted }) => (deleted ? [] : path));
  const named = withinLimit(call, paths.filter(isNamed));
  const contents = await Promise.all(named.map((path) => worktree.textAt(commit, path)));
  call.emit(
    ...named.map((path, at) => ({ kind: 'write' as const, path: join(worktree.root, path), content: contents[at] })),
  );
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
  if (!isForced || options.has('-n --dry-run')) return;
  const takes: FileState[] = options.has('-X')
    ? ['ignored']
    : options.has('-x')
      ? ['untracked', 'ignored']
      : ['untracked'];
  // With -X, an exclusion is one more pattern of files to remove.
  const kept = options.has('-X') ? [] : options.values('-e --exclude').filter(isKnown);
  const exceptions = kept.map((pattern) => pattern.replace(/^\/|\/$/g, '')).flatMap((it) => [`!${it}`, `!*/${it}`]);
  const pathspecs = git.pathspecs(options.operands.length ? options.operands : ['.']);
  git.emitHazard({ name: 'forced-clean', takes }, [...pathspecs, ...exceptions]);
};

const worktree: GitSubcommand = (git) => {
  const options = git.options({ withValue: '-b -B --reason', long: '--force' });
  const [verb, word] = options.operands;
  if (verb !== 'remove' || !word || !git.worktree || options.has('--help')) return;
  const isForced = options.has('-f --force');
  const hazard = { name: 'remove-worktree' } as const;
  if (!isKnown(word)) return isForced ? git.emitHazard(hazard) : undefined;
  // git also knows a worktree by the end of its path.
  const roots = worktreeRoots(git.worktree.commonDir);
  const path =
    roots.find((root) => root === resolveRealPath(git.locate(word))) ?? roots.find((root) => root.endsWith(`/${word}`));
  if (path) git.call.emit({ kind: 'hazard', path, hazard, discards: ['.'] });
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
  worktree,
  'checkout-index': overwritesFiles('-f --force'),
  'read-tree': overwritesFiles('--reset'),
};
