import type { Git } from './git.ts';

/** Makes a scratch folder a repository, with all that it holds committed on `main`. */
export async function initRepository(git: Git, message: string): Promise<void> {
  await git.text(['init', '-q', '--initial-branch=main']);
  await git.text(['config', 'user.name', 'strut']);
  await git.text(['config', 'user.email', 'strut@localhost']);
  await git.text(['add', '--all']);
  await git.text(['commit', '-q', '--allow-empty', '-m', message]);
}
