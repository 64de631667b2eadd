import { branchNameOfRef } from '../../project/repo/branch.ts';
import { isKnown, type ProgramHandler } from '../program-call.ts';
import { gh, glab } from './gh-glab.ts';
import { git } from './git/git.ts';
import { GitCall } from './git/git-call.ts';

const strut: ProgramHandler = async (call) => {
  const [command, name] = call.args.filter((arg) => !arg.startsWith('-'));
  if (command === 'verify') call.markOpaque(); // it runs the project's own commands
  if (command === 'branch' && name && isKnown(name) && !call.args.includes('--worktree')) {
    const repository = new GitCall(call, call.locate('.'), []);
    const refs = [...((await repository.worktree?.refs())?.keys() ?? [])];
    const start = refs.find((ref) => ref.startsWith('refs/remotes/') && branchNameOfRef(ref) === name);
    repository.emit({ kind: 'switch', branch: name, ...(start && { start, tracks: true }) });
  }
};

export const VERSION_CONTROL: Record<string, ProgramHandler> = { git, gh, glab, strut, 'strut-workflow': () => {} };
