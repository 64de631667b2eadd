import { spawnSync } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '..', '..');

/** The npm copy of Claude Code, never the one on PATH. */
export const CLAUDE = join(ROOT, 'node_modules', '.bin', 'claude');

/** Nothing of the developer's session reaches a child but PATH, on which `claude` is the npm copy. */
export const bareEnv = (home: string): Record<string, string> => ({
  HOME: home,
  PATH: [dirname(CLAUDE), process.env.PATH].join(delimiter),
  GIT_CONFIG_NOSYSTEM: '1',
});

const works = (program: string, ...args: string[]) => spawnSync(program, args).status === 0;
export const hasSandbox = works('bwrap', '--unshare-all', '--ro-bind', '/', '/', 'true') && works('socat', '-V');
