// Programs whose output can be computed from their arguments.

import { posix, resolve } from 'node:path';
import { mapValues } from '../collections.ts';
import { emitReadsOrStdin, realPathForArg } from '../file-effects.ts';
import { asLines, lazyTextOf, MAX_TEXT_LENGTH, NUL_PLACEHOLDER } from '../lazy-text.ts';
import { isKnown, type ProgramCall, type ProgramHandler, UNKNOWN } from '../program-call.ts';

const MAX_SEQUENCE = 1000;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', a: '\x07', b: '\b', e: '\x1b', f: '\f', v: '\v' };
const ESCAPE = /\\(?:([ntrabefv\\])|x([\da-fA-F]{1,2})|(0?[0-7]{1,3}))/g;

const decodeEscapes = (text: string) =>
  text.replace(ESCAPE, (_, letter?: string, hex?: string, octal = '') => {
    if (letter) return ESCAPES[letter] ?? letter;
    const code = hex ? Number.parseInt(hex, 16) : Number.parseInt(octal, 8);
    return code ? String.fromCharCode(code) : NUL_PLACEHOLDER;
  });

/** What `printf` prints for these arguments. An unsupported conversion gives `UNKNOWN`. */
export function formatPrintf([format = '', ...values]: string[]): string {
  const template = decodeEscapes(format);
  let [text, used] = ['', 0];
  do {
    text += template.replace(/%([-+ #0]*)(\d{0,3})(\.\d*)?([a-zA-Z%])/g, (_, flags, width, precision, type) => {
      if (type === '%') return '%';
      const value = values[used++] ?? '';
      if (precision || !'sbdi'.includes(type)) return UNKNOWN;
      const shown = type === 'b' ? decodeEscapes(value) : value;
      return flags.includes('-') ? shown.padEnd(+width) : shown.padStart(+width, flags.includes('0') ? '0' : ' ');
    });
    if (text.length > MAX_TEXT_LENGTH) return UNKNOWN;
  } while (used && used < values.length);
  return text;
}

function echo({ args }: ProgramCall): string {
  const firstWord = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  const flags = (firstWord < 0 ? args : args.slice(0, firstWord)).join('');
  const text = firstWord < 0 ? '' : args.slice(firstWord).join(' ');
  return (flags.includes('e') ? decodeEscapes(text) : text) + (flags.includes('n') ? '' : '\n');
}

function seq({ args }: ProgramCall): string | undefined {
  const numbers = args.map(Number);
  const [first = 1, step = 1] = numbers.slice(0, -1);
  const length = Math.floor(((numbers.at(-1) ?? 0) - first) / step) + 1;
  if (!numbers.every(Number.isInteger) || !(length <= MAX_SEQUENCE)) return undefined;
  return asLines(Array.from({ length }, (_, at) => String(first + at * step)));
}

function mktemp(call: ProgramCall): string | undefined {
  const options = call.options({ withValue: '-p --suffix', attached: '--tmpdir' });
  const [template] = options.operands;
  const inTemp = !template || options.has('-t --tmpdir');
  const folder = options.value('-p --tmpdir') ?? (inTemp ? (call.env.TMPDIR ?? '/tmp') : undefined);
  const name =
    (template ?? 'tmp.XXX').replace(/X{3,}/, `X${call.earlierEffects.length}`) + (options.value('--suffix') ?? '');
  const word = folder ? posix.join(folder, name) : name;
  const path = realPathForArg(call, word);
  if (path) call.disk.put(path, { type: options.has('-d --directory') ? 'folder' : 'file', text: '' });
  return path && `${word}\n`;
}

function realpath(call: ProgramCall): string | undefined {
  const options = call.options();
  if (options.has('--relative-to --relative-base') || (call.name === 'readlink' && !options.has('-f -e -m'))) return;
  return asLines(options.operands.map((word) => realPathForArg(call, word) ?? UNKNOWN));
}

/** The output of `env`: the known variables, then `UNKNOWN` for all the others. */
export const envOutput = ({ env }: ProgramCall): string =>
  asLines([...Object.entries(env).map(([name, value]) => `${name}=${value}`), UNKNOWN]);

function printenv(call: ProgramCall): string {
  const names = call.options().operands;
  return names.length ? asLines(names.map((name) => call.env[name] ?? UNKNOWN)) : envOutput(call);
}

const OUTPUTS: Record<string, (call: ProgramCall) => string | undefined> = {
  echo,
  printf: ({ args }) => formatPrintf(args[0] === '--' ? args.slice(1) : args),
  printenv,
  seq,
  mktemp,
  realpath,
  readlink: realpath,
  pwd(call) {
    const here = call.locate('.');
    return here && `${resolve(here)}\n`;
  },
  dirname: (call) => asLines(call.options().operands.map((path) => (isKnown(path) ? posix.dirname(path) : UNKNOWN))),
  basename(call) {
    const { entries, operands } = call.options();
    return entries.length ? undefined : `${posix.basename(operands[0] ?? '', operands[1])}\n`;
  },
};

export const OUTPUT_PROGRAMS: Record<string, ProgramHandler> = {
  ...mapValues(OUTPUTS, (output) => (call: ProgramCall) => call.print(lazyTextOf(output(call)))),
  cat(call) {
    const { entries, operands } = call.options();
    const text = emitReadsOrStdin(call, operands);
    if (!entries.length) call.print(text);
  },
};
