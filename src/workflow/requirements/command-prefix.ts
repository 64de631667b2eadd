// Matches the command prefixes in a step's `commands`, and a workflow's `forbid`, against the programs that a call
// runs.
import { posix } from 'node:path';
import type { RunEffect } from '../../effects/effect.ts';

/** Programs that run the script in their first argument. */
const INTERPRETER = /^((ba|z|da|k)?sh|source|\.|node|tsx|bun|python[\d.]*|ruby|perl|php|pwsh)$/;

/** Options that never take a value in the next word. For any other option, both readings are tried. */
const FLAG = /^--?no-|=|^(--|-[qsvy]|--(quiet|silent|verbose|yes|debug|paginate|bare))$/;

const SYNONYMS = new Map([['run-script', 'run']]);

const isOption = (word: string): boolean => word.startsWith('-');

const normalize = (word: string): string => SYNONYMS.get(word) ?? word.replace(/^\.\//, '');

/** Whether `args` start with the `wanted` words, ignoring other options and their values. */
function startsWithWords(wanted: string[], args: string[]): boolean {
  const words = args.flatMap((arg) => (wanted.includes(arg.replace(/=.*/s, '')) ? arg.split(/=(.*)/s, 2) : arg));
  // How many wanted words have matched so far, for each possible reading of the options.
  let matched = new Set([0]);
  let afterOptionValue = new Set<number>();
  for (const word of words) {
    if (matched.has(wanted.length)) return true;
    const advanced = [...matched].filter((at) => normalize(wanted[at] ?? '') === normalize(word)).map((at) => at + 1);
    const skipping = isOption(word) ? matched : [];
    matched = new Set([...advanced, ...skipping, ...afterOptionValue]);
    afterOptionValue = new Set(FLAG.test(word) ? [] : skipping);
  }
  return matched.has(wanted.length);
}

export function runsCommand({ name, argv }: RunEffect, prefix: string): boolean {
  const [program = '', ...wanted] = prefix.trim().split(/\s+/);
  const args = argv.slice(1);
  if (args.at(-1) === '--help') return false;
  if (name === posix.basename(program)) return startsWithWords(wanted, args);
  const script = INTERPRETER.test(name) ? args.findIndex((arg) => !isOption(arg)) : -1;
  const isScript = script >= 0 && posix.basename(args[script] ?? '') === posix.basename(program);
  return isScript && startsWithWords(wanted, args.slice(script + 1));
}
