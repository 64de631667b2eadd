// Where a formatter would rewrite files that its command line does not name one by one.
import { basename, dirname, join, resolve } from 'node:path';
import { tryReadJson } from '../shared/json.ts';
import type { RunEffect } from './effect.ts';
import { formatterOperands } from './programs/formatters.ts';

const PACKAGE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'];
/** These format the whole project, whatever they are given. */
const WHOLE_PROJECT = /^(cargo|go) fmt(?!.*--check)/;

/** The commands that a run stands for: its own, or roughly those of the package script that it starts. */
function commandsOf({ name, argv, path }: RunEffect): string[][] {
  if (!PACKAGE_MANAGERS.includes(name)) return [[name, ...argv.slice(1)]];
  const [script = '', ...extra] = argv.slice(1).filter((word) => !/^(run|run-script|-s|--silent|--)$/.test(word));
  const text = tryReadJson(join(path, 'package.json'))?.scripts?.[script];
  const parts = typeof text === 'string' ? [text, ...extra].join(' ').split(/&&|\|\||;/) : [];
  return parts.map((part) => part.replace(/["']/g, '').trim().split(/\s+/));
}

export function formatterTargets(run: RunEffect): string[] {
  return commandsOf(run).flatMap(([name = '', ...args]) => {
    if (WHOLE_PROJECT.test([name, ...args].join(' '))) return [run.path];
    const operands = formatterOperands(basename(name), args);
    if (!operands) return [];
    // A glob stands for the folder that it starts in.
    const places = operands.map((word) => (/[*{]/.test(word) ? dirname(word.replace(/[*{].*/s, '_')) : word));
    return (places.length ? places : ['.']).map((place) => resolve(run.path, place));
  });
}
