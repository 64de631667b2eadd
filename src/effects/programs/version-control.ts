import { branchNameOfRef } from '../../project/repo/branch.ts';
import { isKnown, type ProgramHandler } from '../program-call.ts';
import { gh, glab } from './gh-glab.ts';
import { git } from './git/git.ts';
import { GitCall } from './git/git-call.ts';

const strut: ProgramHandler = async (call) => {
  const [command, name] = call.args.filter((arg) => !arg.startsWith('-'));
  // The first runs the project's own commands, and the second may write any file.
  if (command === 'verify' || (command === 'undo' && name)) call.markOpaque();
  if (command === 'branch' && name && isKnown(name) && !call.args.includes('--worktree')) {
    const repository = new GitCall(call, call.locate('.'), []);
    const refs = [...((await repository.worktree?.refs())?.keys() ?? [])];
    const start = refs.find((ref) => ref.startsWith('refs/remotes/') && branchNameOfRef(ref) === name);
    repository.emit({ kind: 'switch', branch: name, ...(start && { start, tracks: true }) });
  }
};

const JJ_WITH_VALUE =
  '-R --repository --remote -b --bookmark --branch -c --change -r --revisions --named --config --color';

/** Of Jujutsu's commands only the push is followed. A bookmark is a branch in git. */
const jj: ProgramHandler = async (call) => {
  call.markOpaque();
  const options = call.options({ withValue: JJ_WITH_VALUE });
  if (options.operands.join(' ') !== 'git push' || options.has('--dry-run -h --help')) return;
  const refspecs = [
    ...options.values('-b --bookmark --branch').map((name) => name.replace(/^exact:/, '')),
    ...options.values('--named').map((pair) => `HEAD:refs/heads/${pair.replace(/=.*/s, '')}`),
    ...options.values('-c --change').map(() => 'HEAD:refs/heads/push-change'),
  ];
  const flags = ['--all', '--force'].filter((flag) => options.has(flag));
  const remote = options.value('--remote') ?? (refspecs.length ? 'origin' : []);
  await call.spawn(['git', 'push', flags, remote, refspecs].flat(), { cwd: options.value('-R --repository') });
};

export const VERSION_CONTROL: Record<string, ProgramHandler> = { git, gh, glab, jj, strut, 'strut-workflow': () => {} };
