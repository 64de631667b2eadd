import { cp, mkdir } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { Git } from '../../project/repo/git/git.ts';
import { initRepository } from '../../project/repo/git/init-repository.ts';
import type { Caller, Env } from '../../shared/caller.ts';
import { createTempFolder } from '../../shared/temp-folder.ts';

/**
 * Makes a git repository from a copy of `project`, with its own HOME and so its own strut state. It inherits only PATH.
 * It is not removed afterwards, as it holds the report.
 */
export async function makeSandbox(project: string, { PATH }: Env): Promise<Caller> {
  const dir = createTempFolder('selftest');
  const [cwd, home] = [join(dir, 'shop'), join(dir, 'home')];
  await mkdir(home);
  await cp(project, cwd, { recursive: true });
  const env = {
    PATH: [dirname(process.execPath), PATH].filter(Boolean).join(delimiter),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  await initRepository(new Git(cwd, env), 'Add up a cart');
  return { cwd, env };
}
