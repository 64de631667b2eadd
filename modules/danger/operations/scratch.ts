// Whether a command works only on a throwaway database or repository.

import { isAbsolute, resolve } from 'node:path';
import { parseProgramArgs } from '../../../src/effects/parse-args.ts';
import { isKnown, UNKNOWN } from '../../../src/effects/program-call.ts';
import type { ProjectFinder } from '../../../src/project/project.ts';
import { resolveRealPath } from '../../../src/shared/files.ts';
import { placesFor } from '../places.ts';
import type { Command } from './command.ts';
import { HISTORY_OPERATIONS } from './disks-and-history.ts';

const FILE_DATABASE = /^(sqlite3?|litecli|duckdb)$/;
const FILE_DATABASE_WITH_VALUE = /^-(cmd|c|s|f|init|separator|newline|nullvalue|vfs)$/;
/** The agent's shell may have one of these where the hook has none. */
const TEMP_VARIABLE = /\$(\{(TMPDIR|TE?MP)(:?-\/tmp)?\}|(TMPDIR|TE?MP)\b)"?(?=\/)/g;
const FILE_URL = /^(?:file:|sqlite3?:(?:\/\/)?)([^?]*).*/s;
const OPENS_ANOTHER = /\battach\b|\.open\b/i;

const withoutScheme = (word: string) => word.replace(FILE_URL, '$1');

function isTemporary(workspace: ProjectFinder, word: string, folder: string | undefined): boolean {
  if (!isKnown(word) || !(folder || isAbsolute(word))) return false;
  return placesFor(workspace).isScratch(resolveRealPath(resolve(folder ?? '/', word)));
}

/** `typed` is the call's command line, and `id` the operation that the command carries out. */
export async function worksOnScratch(workspace: ProjectFinder, typed: string, command: Command, id: string) {
  const { name, args, env, cwd } = command;
  const underTempVariable = (word: string) =>
    word.startsWith(`${UNKNOWN}/`) && typed.replace(TEMP_VARIABLE, UNKNOWN).includes(word);
  const isScratch = (word: string) =>
    word === ':memory:' || underTempVariable(word) || isTemporary(workspace, word, cwd);
  if (HISTORY_OPERATIONS.some((row) => row.id === id)) {
    const options = parseProgramArgs(args, { withValue: '-C -c --git-dir', stopAtOperand: true });
    return isScratch(options.value('--git-dir') ?? env.GIT_DIR ?? options.value('-C') ?? '.');
  }
  if (FILE_DATABASE.test(name)) {
    const words = args.map((arg) => arg.replace(/^--(?=\w)/, '-'));
    const isValue = (at: number) => FILE_DATABASE_WITH_VALUE.test(words[at - 1] ?? '');
    const file = words.find((word, at) => !word.startsWith('-') && !isValue(at)) || ':memory:';
    if (words.includes('-readonly')) return true;
    return isScratch(withoutScheme(file)) && !OPENS_ANOTHER.test([...args, await command.input()].join(' '));
  }
  const url = env.DATABASE_URL ?? '';
  return id === 'reset-database' && FILE_URL.test(url) && isScratch(withoutScheme(url));
}
