import type { Worktree } from '../../../project/repo/worktree.ts';
import { shellJoin } from '../../../shared/text.ts';
import { parseProgramArgs } from '../../parse-args.ts';
import { UNKNOWN } from '../../program-call.ts';
import type { GitCall, GitSubcommand } from './git-call.ts';

async function submoduleFolders(git: GitCall, worktree: Worktree | undefined, recursive: boolean): Promise<string[]> {
  const folders = (await worktree?.submodules()) ?? [];
  for (const folder of recursive ? [...folders] : []) {
    const inner = git.call.worktreeAt(folder);
    if (inner?.root === folder) folders.push(...(await submoduleFolders(git, inner, true)));
  }
  return folders;
}

async function foreach(git: GitCall, args: string[]): Promise<void> {
  const options = parseProgramArgs(args, { stopAtOperand: true });
  const [script = '', ...words] = options.operands;
  const folders = await submoduleFolders(git, git.worktree, options.has('--recursive'));
  // With no submodule checked out yet, an earlier command may create some: run once in an unknown folder.
  for (const cwd of folders.length ? folders : [UNKNOWN]) {
    await git.call.runScript(`${script} ${shellJoin(...words)}`, { cwd });
  }
}

export const submodule: GitSubcommand = (git) => {
  const [verb = '', ...args] = git.options({ stopAtOperand: true }).operands;
  if (verb === 'foreach') return foreach(git, args);
  if (['update', 'deinit'].includes(verb) && parseProgramArgs(args).has('-f --force')) {
    git.emitHazard({ name: 'overwrite-submodules' });
  }
};
