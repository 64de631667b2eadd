// Programs whose output follows from their words.
import { posix, resolve } from 'node:path';
import { type Call, isKnown, type Program, UNKNOWN } from '../call.ts';
import { readOptions } from '../options.ts';
import { MAX_TEXT, streamOf } from '../streams.ts';
import { readFiles } from './files.ts';

const MAX_SEQUENCE = 1000;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', a: '\x07', b: '\b', e: '\x1b', f: '\f', v: '\v' };
const ESCAPE = /\\(?:([ntrabefv\\])|x([\da-fA-F]{1,2})|(0?[0-7]{1,3}))/g;

/** Stands for the NUL between names, as after `find -print0`, since a real one means `UNKNOWN`. */
export const NAME_END = '\uffff';

const unescaped = (text: string) =>
  text.replace(ESCAPE, (_, letter?: string, hex?: string, octal = '') => {
    if (letter) return ESCAPES[letter] ?? letter;
    const code = hex ? Number.parseInt(hex, 16) : Number.parseInt(octal, 8);
    return code ? String.fromCharCode(code) : NAME_END;
  });

export function formatted([format = '', ...values]: string[]): string {
  const template = unescaped(format);
  let [text, used] = ['', 0];
  do {
    text += template.replace(/%([-+ #0]*)(\d{0,3})(\.\d*)?([a-zA-Z%])/g, (_, flags, width, precision, type) => {
      if (type === '%') return '%';
      const value = values[used++] ?? '';
      if (precision || !'sbdi'.includes(type)) return UNKNOWN;
      const shown = type === 'b' ? unescaped(value) : value;
      return flags.includes('-') ? shown.padEnd(+width) : shown.padStart(+width, flags.includes('0') ? '0' : ' ');
    });
    if (text.length > MAX_TEXT) return UNKNOWN;
  } while (used && used < values.length);
  return text;
}

function echo({ args }: Call): string {
  const firstWord = args.findIndex((arg) => !/^-[neE]+$/.test(arg));
  const flags = (firstWord < 0 ? args : args.slice(0, firstWord)).join('');
  const text = firstWord < 0 ? '' : args.slice(firstWord).join(' ');
  return (flags.includes('e') ? unescaped(text) : text) + (flags.includes('n') ? '' : '\n');
}

export const asLines = (lines: readonly string[], end = '\n'): string => lines.map((line) => line + end).join('');

function seq({ args }: Call): string | undefined {
  const numbers = args.map(Number);
  const [first = 1, step = 1] = numbers.slice(0, -1);
  const length = Math.floor(((numbers.at(-1) ?? 0) - first) / step) + 1;
  if (!numbers.every(Number.isInteger) || !(length <= MAX_SEQUENCE)) return undefined;
  return asLines(Array.from({ length }, (_, at) => String(first + at * step)));
}

function mktemp(call: Call): string | undefined {
  const options = readOptions(call.args, { valued: '-p --suffix', attached: '--tmpdir' });
  const [template] = options.operands;
  const inTemp = !template || options.has('-t --tmpdir');
  const folder = options.value('-p --tmpdir') ?? (inTemp ? (call.env.TMPDIR ?? '/tmp') : undefined);
  const name = (template ?? 'tmp.XXX').replace(/X{3,}/, `X${call.earlier.length}`) + (options.value('--suffix') ?? '');
  const word = folder ? posix.join(folder, name) : name;
  const path = call.locate(word);
  if (path) call.disk.put(call.disk.real(path), { type: options.has('-d --directory') ? 'folder' : 'file', text: '' });
  return path && `${word}\n`;
}

function realpath(call: Call): string | undefined {
  const options = readOptions(call.args);
  if (options.has('--relative-to --relative-base') || (call.name === 'readlink' && !options.has('-f -e -m'))) return;
  const paths = options.operands.map((word) => call.locate(word));
  return asLines(paths.map((path) => (path ? call.disk.real(path) : UNKNOWN)));
}

/** The variables that the line knows of, among any number that it does not. */
export const environment = ({ env }: Call): string =>
  asLines([...Object.entries(env).map(([name, value]) => `${name}=${value}`), UNKNOWN]);

function printenv(call: Call): string {
  const names = readOptions(call.args).operands;
  return names.length ? asLines(names.map((name) => call.env[name] ?? UNKNOWN)) : environment(call);
}

const OUTPUTS: Record<string, (call: Call) => string | undefined> = {
  echo,
  printf: ({ args }) => formatted(args[0] === '--' ? args.slice(1) : args),
  printenv,
  seq,
  mktemp,
  realpath,
  readlink: realpath,
  pwd(call) {
    const here = call.locate('.');
    return here && `${resolve(here)}\n`;
  },
  dirname: ({ args }) =>
    asLines(readOptions(args).operands.map((path) => (isKnown(path) ? posix.dirname(path) : UNKNOWN))),
  basename({ args }) {
    const { given, operands } = readOptions(args);
    return given.length ? undefined : `${posix.basename(operands[0] ?? '', operands[1])}\n`;
  },
};

export const PRINTERS: Record<string, Program> = {
  ...Object.fromEntries(
    Object.entries(OUTPUTS).map(([name, output]) => [name, (call: Call) => call.print(streamOf(output(call)))]),
  ),
  cat(call) {
    const { given, operands } = readOptions(call.args);
    const text = readFiles(call, operands);
    if (!given.length) call.print(text);
  },
};
