import { basename, dirname, join, resolve } from 'node:path';
import { tryReadJson } from '../shared/json.ts';
import type { RunEffect } from './effect.ts';
import { formatterOperands } from './programs/formatters.ts';

const PACKAGE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'];
/** These format the whole project, whatever their arguments. */
const WHOLE_PROJECT = /^(cargo|go) fmt(?!.*--check)/;

/** The run's own command or, for `npm run` and the like, a rough split of the package script into commands. */
function commandsOf({ name, argv, path }: RunEffect): string[][] {
  if (!PACKAGE_MANAGERS.includes(name)) return [[name, ...argv.slice(1)]];
  const [script = '', ...extra] = argv.slice(1).filter((word) => !/^(run|run-script|-s|--silent|--)$/.test(word));
  const text = tryReadJson(join(path, 'package.json'))?.scripts?.[script];
  const parts = typeof text === 'string' ? [text, ...extra].join(' ').split(/&&|\|\||;/) : [];
  return parts.map((part) => part.replace(/["']/g, '').trim().split(/\s+/));
}

/** The files and folders that a formatter would rewrite, as absolute paths. Empty for any other program. */
export function formatterTargets(run: RunEffect): string[] {
  return commandsOf(run).flatMap(([name = '', ...args]) => {
    if (WHOLE_PROJECT.test([name, ...args].join(' '))) return [run.path];
    const operands = formatterOperands(basename(name), args);
    if (!operands) return [];
    // A glob is reduced to the folder before its first wildcard.
    const paths = operands.map((word) => (/[*{]/.test(word) ? dirname(word.replace(/[*{].*/s, '_')) : word));
    return (paths.length ? paths : ['.']).map((path) => resolve(run.path, path));
  });
}
