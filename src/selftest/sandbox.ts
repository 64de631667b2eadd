import { cp, mkdir } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import type { Caller, Env } from '../base/caller.ts';
import { temporaryFolder } from '../base/temporary.ts';
import { firstCommit } from '../repo/git/first-commit.ts';
import { Git } from '../repo/git/git.ts';

/**
 * A repository of `project`, with a home and so a strut folder of its own. Of the caller's environment it gets only PATH.
 * It is left in place, as it holds the report.
 */
export async function makeSandbox(project: string, { PATH }: Env): Promise<Caller> {
  const dir = temporaryFolder('selftest');
  const [cwd, home] = [join(dir, 'shop'), join(dir, 'home')];
  await mkdir(home);
  await cp(project, cwd, { recursive: true });
  const env = {
    PATH: [dirname(process.execPath), PATH].filter(Boolean).join(delimiter),
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  await firstCommit(new Git(cwd, env), 'Add up a cart');
  return { cwd, env };
}
