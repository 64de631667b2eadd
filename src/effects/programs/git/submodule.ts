import { commandLine } from '../../../base/text.ts';
import type { Worktree } from '../../../repo/worktree.ts';
import { UNKNOWN } from '../../call.ts';
import { readOptions } from '../../options.ts';
import type { GitCall, Subcommand } from './git-call.ts';

async function foldersIn(git: GitCall, worktree: Worktree | undefined, recursive: boolean): Promise<string[]> {
  const folders = (await worktree?.submodules()) ?? [];
  for (const folder of recursive ? [...folders] : []) {
    const inner = git.call.worktreeAt(folder);
    if (inner?.root === folder) folders.push(...(await foldersIn(git, inner, true)));
  }
  return folders;
}

async function foreach(git: GitCall, args: string[]): Promise<void> {
  const options = readOptions(args, { stopAtOperand: true });
  const [script = '', ...words] = options.operands;
  const folders = await foldersIn(git, git.worktree, options.has('--recursive'));
  // The line may be about to check them out.
  for (const cwd of folders.length ? folders : [UNKNOWN]) {
    await git.call.script(`${script} ${commandLine(...words)}`, { cwd });
  }
}

export const submodule: Subcommand = (git) => {
  const [verb = '', ...args] = git.options({ stopAtOperand: true }).operands;
  if (verb === 'foreach') return foreach(git, args);
  if (['update', 'deinit'].includes(verb) && readOptions(args).has('-f --force')) {
    git.hazard(
      'This throws away uncommitted changes in submodules.',
      'run it without `--force`, after `git submodule foreach git stash` if changes are in the way',
    );
  }
};
