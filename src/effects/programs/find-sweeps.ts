// Searches that delete too widely to follow file by file. They are taken as `rm -r` of where they start.

import { posix } from 'node:path';
import { isWithin } from '../../shared/files.ts';
import { realPathForArg } from '../file-effects.ts';
import { isKnown, type ProgramCall } from '../program-call.ts';

const EXEC = /^-(exec|ok)(dir)?$/;
/** Terms that let every file through to the first action. */
const MATCHES_ALL = /^(-(mindepth \d|depth|xdev|mount|type f|i?name \*|print0?)( |$))*$/;
const SHALLOW = /(^| )-maxdepth [01]( |$)/;
const TEMP_FOLDER = /^(\/private|\/var)?\/tmp$/;
const SYSTEM_FOLDER =
  /^(\/private)?\/(|usr|etc|var|opt|srv|s?bin|lib\d*|boot|home|mnt|media|Users|System|Library|Volumes)$/;
const LINE_FILTER = /^(e?grep|sort|uniq|tee|read)$/;

interface FindArgs {
  starts: string[];
  terms: string[];
}

export function splitFindArgs(given: string[]): FindArgs {
  const args = given.filter((arg, at) => at > 0 || !/^-[HLPE]$/.test(arg));
  const first = args.findIndex((arg) => /^[-(!]/.test(arg));
  const [named, terms] = first < 0 ? [args, []] : [args.slice(0, first), args.slice(first)];
  return { starts: named.length ? named : ['.'], terms };
}

/** Whether a command deletes the files that `find` or `xargs` gives it. */
export function deletesInput(command: string[]): boolean {
  const [program = '', ...args] = command[0] === 'sudo' ? command.slice(1) : command;
  const name = posix.basename(program);
  if (/^(ba|z|da)?sh$/.test(name)) return /(^|[;&]|\bdo)\s*rm( -\S+)* ["']?(\{\}|\$)/.test(args[1] ?? '');
  const operands = args.slice(0, args.findLastIndex((arg) => arg !== ';' && arg !== '+') + 1);
  return /^(rm|unlink|shred)$/.test(name) && operands.every((arg) => /^(-.*|\{\}|%|\d+)$/.test(arg));
}

const deleteAt = (terms: string[]) =>
  terms.findIndex((term, at) => {
    if (!EXEC.test(term)) return term === '-delete';
    const end = terms.findIndex((word, index) => index > at && (word === ';' || word === '+'));
    return deletesInput(terms.slice(at + 1, end));
  });

/** Whether a search goes through the whole home folder or a system folder. A home may lie in the temp folder, which is neither. */
function isSystemWide(call: ProgramCall, { starts, terms }: FindArgs): boolean {
  const home = call.env.HOME && call.disk.realPath(call.env.HOME);
  const covers = (path = '') =>
    SYSTEM_FOLDER.test(path) || (path && home && isWithin(path, home) && !TEMP_FOLDER.test(path));
  return !SHALLOW.test(terms.join(' ')) && starts.some((word) => covers(realPathForArg(call, word)));
}

/** Whether a search deletes every file that it meets, or deletes system-wide. */
export function isSweep(call: ProgramCall, search: FindArgs): boolean {
  const { terms } = search;
  const at = deleteAt(terms);
  if (at < 0) return false;
  return (MATCHES_ALL.test(terms.slice(0, at).join(' ')) && !terms.includes('-maxdepth')) || isSystemWide(call, search);
}

/** The last few programs before this one. */
const runsBefore = (call: ProgramCall) =>
  call.earlierEffects
    .slice(-8)
    .filter((effect) => effect.kind === 'run')
    .slice(0, -1);

/** The starting points of a system-wide search that is piped into this program. */
export function pipedSweep(call: ProgramCall): string[] | undefined {
  const source = runsBefore(call).findLast(({ name, wraps }) => !wraps && !LINE_FILTER.test(name));
  if (source?.name !== 'find' || source.path !== realPathForArg(call, '.')) return undefined;
  const search = splitFindArgs(source.argv.slice(1));
  return isSystemWide(call, search) ? search.starts : undefined;
}

/** The same for a program that gets what was found as operands, through `while read` or `$(…)`. */
export function operandSweep(call: ProgramCall, operands: string[]): string[] | undefined {
  return runsBefore(call).at(-1)?.name === 'read' || !operands.every(isKnown) ? pipedSweep(call) : undefined;
}
