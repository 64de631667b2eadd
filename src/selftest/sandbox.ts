import { cp, mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import type { Caller, Env } from '../base/caller.ts';
import { Git } from '../repo/git/git.ts';

/**
 * A repository of `project`, with a home and so a strut folder of its own. Of the caller's environment it gets only PATH.
 * It is left in place, as it holds the report.
 */
export async function makeSandbox(project: string, { PATH }: Env): Promise<Caller> {
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'strut-selftest-')));
  const [cwd, home] = [join(dir, 'shop'), join(dir, 'home')];
  await mkdir(home);
  await cp(project, cwd, { recursive: true });
  const env = {
    PATH: [dirname(process.execPath), PATH].filter(Boolean).join(delimiter),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  const git = new Git(cwd, env);
  await git.text(['init', '-q', '--initial-branch=main']);
  await git.text(['config', 'user.name', 'strut selftest']);
  await git.text(['config', 'user.email', 'selftest@localhost']);
  await git.text(['add', '--all']);
  await git.text(['commit', '-q', '-m', 'Add up a cart']);
  return { cwd, env };
}
