// A step's `commands`: prefixes, matched on the words of each program that a call runs.
import { posix } from 'node:path';
import type { RunEffect } from '../../effects/effect.ts';

/** Each runs the script that its first word names. */
const INTERPRETER = /^((ba|z|da|k)?sh|source|\.|node|tsx|bun|python[\d.]*|ruby|perl|php|pwsh)$/;

/** Options that never take the next word. Any other may or may not. */
const FLAG = /^--?no-|=|^(--|-[qsvy]|--(quiet|silent|verbose|yes|debug|paginate|bare))$/;

const SYNONYMS = new Map([['run-script', 'run']]);

const isOption = (word: string): boolean => word.startsWith('-');

const plain = (word: string): string => SYNONYMS.get(word) ?? word.replace(/^\.\//, '');

/** `wanted` comes first in `args`, other options and their values aside. */
function leads(wanted: string[], args: string[]): boolean {
  const words = args.flatMap((arg) => (wanted.includes(arg.replace(/=.*/s, '')) ? arg.split(/=(.*)/s, 2) : arg));
  // How many of the wanted words have been seen, on each way of reading the options so far.
  let matched = new Set([0]);
  let ifValue = new Set<number>();
  for (const word of words) {
    if (matched.has(wanted.length)) return true;
    const advanced = [...matched].filter((at) => plain(wanted[at] ?? '') === plain(word)).map((at) => at + 1);
    const skipping = isOption(word) ? matched : [];
    matched = new Set([...advanced, ...skipping, ...ifValue]);
    ifValue = new Set(FLAG.test(word) ? [] : skipping);
  }
  return matched.has(wanted.length);
}

export function runsCommand({ name, argv }: RunEffect, prefix: string): boolean {
  const [program = '', ...wanted] = prefix.trim().split(/\s+/);
  const args = argv.slice(1);
  if (args.at(-1) === '--help') return false;
  if (name === posix.basename(program)) return leads(wanted, args);
  const script = INTERPRETER.test(name) ? args.findIndex((arg) => !isOption(arg)) : -1;
  const isScript = script >= 0 && posix.basename(args[script] ?? '') === posix.basename(program);
  return isScript && leads(wanted, args.slice(script + 1));
}
