// Subcommands that stage, commit, or bring in changes.
import { basename, join } from 'node:path';
import { pathspecMatcher } from '../../../project/repo/pathspec.ts';
import { strutTrailersIn } from '../../../project/repo/trailers.ts';
import { moveEffects } from '../../copy-and-move.ts';
import { isFolderArg, peekContent } from '../../file-effects.ts';
import type { ParsedArgs } from '../../parse-args.ts';
import { isKnown } from '../../program-call.ts';
import type { GitCall, GitSubcommand } from './git-call.ts';
import { flagSkippedHooks } from './hooks.ts';

const add: GitSubcommand = (git) => {
  const options = git.options({ withValue: '--chmod --pathspec-from-file', long: '--all --update --force --dry-run' });
  const takesAll = options.has('-A --all -u --update -p --patch --pathspec-from-file');
  if (options.has('-n --dry-run') || !(takesAll || options.operands.length)) return;
  const reach = options.has('-u --update -p --patch') ? 'tracked' : options.has('-f --force') ? 'forced' : 'all';
  git.emit({ kind: 'stage', reach, pathspecs: git.pathspecs(options.operands) });
};

const rm: GitSubcommand = async (git) => {
  const options = git.options({ long: '--cached --dry-run --force' });
  const pathspecs = git.pathspecs(options.operands.filter(isKnown));
  if (options.has('-n --dry-run --help') || !pathspecs.length || !git.worktree) return;
  if (!options.has('--cached')) {
    if (options.has('-f --force')) git.emitHazard({ name: 'forced-removal' }, pathspecs);
    const { root } = git.worktree;
    const files = (await git.worktree.filesUnder('')).filter(pathspecMatcher(pathspecs));
    for (const file of files) git.call.emit({ kind: 'delete', path: join(root, file) });
  }
  git.emit({ kind: 'stage', reach: 'removal', pathspecs });
};

const mv: GitSubcommand = (git) => {
  const options = git.options({ long: '--dry-run' });
  const [last, ...sources] = options.operands.toReversed();
  if (!last || options.has('-n --dry-run') || !options.operands.every(isKnown)) return;
  const intoFolder = sources.length > 1 || last.endsWith('/') || isFolderArg(git.call, git.locate(last));
  const moves = sources.map((from) => [from, intoFolder ? `${last}/${basename(from)}` : last] as const);
  const { disk } = git.call;
  const resolvePath = (word: string) => disk.realPathNoFollow(git.locate(word));
  for (const [from, to] of moves) git.call.emit(...moveEffects(resolvePath(from), resolvePath(to), disk));
  git.emit({ kind: 'stage', reach: 'all', pathspecs: git.pathspecs(moves.flat()) });
};

/** As much of a commit's message as its options show. */
async function visibleMessage(git: GitCall, options: ParsedArgs): Promise<string> {
  const file = options.value('-F --file');
  const fromFile = file && (file === '-' ? git.call.stdin : peekContent(git.call, git.locate(file)));
  const trailers = options.values('--trailer').map((trailer) => trailer.replace(/[:=]/, ':'));
  return [...options.values('-m --message'), fromFile ? await fromFile() : '', ...trailers].join('\n');
}

const commit: GitSubcommand = async (git) => {
  const options = git.options({
    withValue:
      '-m --message -F --file -C --reuse-message -c --reedit-message --fixup --squash --author --date -t --template --cleanup --trailer',
    attached: '-S -u',
    long: '--all --no-verify --no-verbose --include --only --dry-run --amend --allow-empty',
  });
  if (options.has('--dry-run')) return;
  flagSkippedHooks(git, options.has('-n --no-verify'));
  const pathspecs = git.pathspecs(options.operands);
  if (options.has('-a --all -i --include')) git.emit({ kind: 'stage', reach: 'tracked', pathspecs });
  const only = pathspecs.length && !options.has('-i --include') ? pathspecs : undefined;
  const trailers = strutTrailersIn(await visibleMessage(git, options));
  git.emit({ kind: 'commit', only, trailers: trailers.length ? trailers : undefined });
};

function mergeOptions(git: GitCall, alsoWithValue: string) {
  const withValue = `-s --strategy -X --strategy-option ${alsoWithValue}`;
  const options = git.options({ withValue, attached: '-S', long: '--no-verify' });
  flagSkippedHooks(git, options.has('--no-verify'));
  return options;
}

const merge: GitSubcommand = async (git) => {
  for (const revision of mergeOptions(git, '-m -F --file --into-name').operands) {
    git.emit({ kind: 'merge', revision: await git.expandPrevious(revision) });
  }
};

const pull: GitSubcommand = (git) => {
  const [remote, ...refspecs] = mergeOptions(git, '--depth -j --jobs').operands;
  for (const [source] of refspecs.map((refspec) => refspec.replace(/^\+?(refs\/heads\/)?/, '').split(':'))) {
    git.emit({ kind: 'merge', revision: remote === '.' ? source : `${remote}/${source}` });
  }
};

const rebase: GitSubcommand = async (git) => {
  const options = mergeOptions(git, '--onto -x --exec -C');
  const [upstream, branch] = options.operands;
  if (branch && isKnown(branch)) git.emit({ kind: 'switch', branch });
  const revision = options.value('--onto') ?? upstream;
  if (revision) git.emit({ kind: 'merge', revision: await git.expandPrevious(revision) });
  for (const command of options.values('-x --exec')) await git.call.runScript(command, { cwd: git.worktree?.root });
};

export const COMMIT_SUBCOMMANDS: Record<string, GitSubcommand> = {
  add,
  stage: add,
  rm,
  mv,
  commit,
  merge,
  pull,
  rebase,
};
