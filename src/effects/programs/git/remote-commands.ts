// Subcommands that talk to a remote.
import type { GitCall, GitSubcommand } from './git-call.ts';
import { flagSkippedHooks } from './hooks.ts';

/** A fetch, or a push to the remote `.`, with a refspec such as `a:b` moves the local branch `b`. */
function moveLocalBranches(git: GitCall, refspecs: string[], prefix = ''): void {
  for (const refspec of refspecs) {
    const [source, target] = refspec.replace(/^\+/, '').replaceAll('refs/heads/', '').split(':');
    if (source && target) git.emit({ kind: 'merge', revision: prefix + source, into: { branch: target } });
  }
}

const push: GitSubcommand = async (git) => {
  const options = git.options({
    withValue: '-o --push-option --repo --receive-pack --exec --recurse-submodules',
    long: '--force --force-with-lease --force-if-includes --delete --dry-run --mirror --all --branches --tags --no-verify --set-upstream',
  });
  if (options.has('-n --dry-run')) return;
  flagSkippedHooks(git, options.has('--no-verify'));
  const [remote = options.value('--repo'), ...given] = options.operands;
  if (remote === '.') return moveLocalBranches(git, given);

  const named = given[0] === 'tag' ? given.slice(1).map((tag) => `refs/tags/${tag}`) : given;
  const refspecs = options.has('-d --delete') ? named.map((name) => `:${name}`) : named;
  const everyBranch = options.has('--all --branches --mirror');
  const tagsOnly = options.has('--tags') && !refspecs.length && !everyBranch;
  if (options.has('-f --force --mirror') || refspecs.some((refspec) => refspec.startsWith('+')))
    git.emitHazard({ name: 'force-push' });
  const lease = options.has('--force-with-lease');
  git.emit({ kind: 'push', remote, refspecs: tagsOnly ? ['refs/tags/*'] : refspecs, everyBranch, lease });

  const branch = options.has('-u --set-upstream') && (await git.branch());
  if (branch && refspecs.every((refspec) => [branch, 'HEAD', `HEAD:${branch}`].includes(refspec))) {
    git.emit({ kind: 'switch', branch, tracks: true });
  }
};

const fetch: GitSubcommand = (git) => {
  const options = git.options({ withValue: '--depth -j --jobs --deepen --shallow-since --filter' });
  const [remote, ...refspecs] = options.operands;
  moveLocalBranches(git, refspecs, remote === '.' ? '' : `${remote}/`);
};

export const REMOTE_SUBCOMMANDS: Record<string, GitSubcommand> = { push, fetch };
