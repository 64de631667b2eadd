import { splitLines } from '../../shared/text.ts';
import { lazyTextOf, NUL_PLACEHOLDER, type ShellIo } from '../lazy-text.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import type { Shell, ShellStatus } from './shell.ts';

const SYNTAX = { withValue: '-a -d -i -n -N -p -t -u' };

/** Splits a line as `read` does: into at most `count` fields, the last of which takes the rest. */
function splitFields(line: string, separators: string, count: number): string[] {
  const blanks = [...separators].filter((char) => /\s/.test(char));
  const fields = [''];
  for (const char of line) {
    const isLeading = !fields.at(-1) && blanks.includes(char);
    if (isLeading) continue;
    if (separators.includes(char) && fields.length < count) fields.push('');
    else fields[fields.length - 1] += char;
  }
  return blanks.length ? fields.map((field) => field.trimEnd()) : fields;
}

export async function read(shell: Shell, args: string[], { stdin }: ShellIo): Promise<ShellStatus> {
  const options = parseProgramArgs(args, SYNTAX);
  const array = options.value('-a');
  const names = array ? [array] : options.operands.length ? options.operands : ['REPLY'];
  const text = options.has('-u -n -N -p') ? undefined : await stdin.text();
  if (text === undefined) {
    for (const name of names) shell.set(name, UNKNOWN);
    return undefined;
  }
  const end = text.indexOf(options.has('-d') ? options.value('-d')?.[0] || NUL_PLACEHOLDER : '\n');
  const line = end < 0 ? text : text.slice(0, end);
  stdin.text = lazyTextOf(end < 0 ? '' : text.slice(end + 1));
  const fields = splitFields(line, shell.get('IFS')?.[0] ?? ' \t\n', array ? Number.POSITIVE_INFINITY : names.length);
  if (array) shell.variables.set(array, fields);
  else for (const [at, name] of names.entries()) shell.set(name, fields[at] ?? (isKnown(line) ? '' : UNKNOWN));
  if (!shell.loop) return undefined;
  return end >= 0 || (isKnown(line) ? false : undefined);
}

export async function mapfile(shell: Shell, args: string[], { stdin }: ShellIo): Promise<void> {
  const { operands, entries } = parseProgramArgs(args, { withValue: '-d -n -O -s -u -C -c' });
  const text = entries.every(([name]) => name === '-t') ? await stdin.text() : undefined;
  shell.variables.set(operands[0] ?? 'MAPFILE', text === undefined ? [UNKNOWN] : splitLines(text));
}
