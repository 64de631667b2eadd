import { isKnown, type ProgramHandler } from '../program-call.ts';
import { gh, glab } from './gh-glab.ts';
import { git } from './git/git.ts';
import { GitCall } from './git/git-call.ts';

const strut: ProgramHandler = (call) => {
  const [command, name] = call.args.filter((arg) => !arg.startsWith('-'));
  if (command === 'verify') call.markOpaque(); // it runs the project's own commands
  if (command === 'branch' && name && isKnown(name) && !call.args.includes('--worktree')) {
    new GitCall(call, call.locate('.'), []).emit({ kind: 'switch', branch: name, tracks: true });
  }
};

export const VERSION_CONTROL: Record<string, ProgramHandler> = { git, gh, glab, strut, 'strut-workflow': () => {} };
