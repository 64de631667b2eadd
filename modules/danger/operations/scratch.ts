// Whether a command works only on a throwaway database or repository.

import { isAbsolute, resolve } from 'node:path';
import { parseProgramArgs } from '../../../src/effects/parse-args.ts';
import { isKnown } from '../../../src/effects/program-call.ts';
import type { ProjectFinder } from '../../../src/project/project.ts';
import { homeDir } from '../../../src/shared/caller.ts';
import { CLIENT_ENV } from '../../../src/shared/client-env.ts';
import { isWithin, resolveRealPath } from '../../../src/shared/files.ts';
import type { Command } from './command.ts';

const SYSTEM_TEMP = ['/tmp', '/var/tmp', '/var/folders', '/dev/shm'];
const FILE_DATABASE = /^(sqlite3?|litecli|duckdb)$/;
const FILE_DATABASE_WITH_VALUE = /^-(cmd|c|s|f|init|separator|newline|nullvalue|vfs)$/;
const OPENS_ANOTHER = /\battach\b|\.open\b/i;

/** In the temp folder, and neither in the project nor in the home folder, both of which may lie there too. */
function isTemporary(workspace: ProjectFinder, word: string, folder: string | undefined): boolean {
  if (!isKnown(word) || !(folder || isAbsolute(word))) return false;
  const { cwd, env } = workspace.caller;
  const path = resolveRealPath(resolve(folder ?? '/', word));
  const project = resolveRealPath(env[CLIENT_ENV.projectDir] || cwd);
  const worktree = workspace.worktreeAt(project);
  const isAnotherWorktree = worktree && workspace.worktreeAt(path)?.commonDir === worktree.commonDir;
  const kept = [worktree?.root ?? project, resolveRealPath(homeDir(env))].filter((dir) => isWithin(dir, path));
  const temps = [env.TMPDIR, env.TEMP, ...SYSTEM_TEMP].flatMap((dir) => (dir ? resolveRealPath(dir) : []));
  return !isAnotherWorktree && temps.some((temp) => isWithin(temp, path) && kept.every((dir) => isWithin(dir, temp)));
}

export async function worksOnScratch(workspace: ProjectFinder, command: Command, id: string): Promise<boolean> {
  const { name, args, env, cwd } = command;
  const isScratch = (word: string) => /^(file:)?:memory:/.test(word) || isTemporary(workspace, word, cwd);
  if (name.startsWith('git')) {
    const options = parseProgramArgs(args, { withValue: '-C -c --git-dir', stopAtOperand: true });
    return isScratch(options.value('--git-dir') ?? env.GIT_DIR ?? options.value('-C') ?? '.');
  }
  if (FILE_DATABASE.test(name)) {
    const words = args.map((arg) => arg.replace(/^--(?=\w)/, '-'));
    const isValue = (at: number) => FILE_DATABASE_WITH_VALUE.test(words[at - 1] ?? '');
    const file = words.find((word, at) => !word.startsWith('-') && !isValue(at)) || ':memory:';
    if (words.includes('-readonly')) return true;
    return isScratch(file) && !OPENS_ANOTHER.test([...args, await command.input()].join(' '));
  }
  const file = /^(?:file:|sqlite3?:(?:\/\/)?)(.+)/.exec(env.DATABASE_URL ?? '')?.[1];
  return id === 'reset-database' && file !== undefined && isScratch(file);
}
