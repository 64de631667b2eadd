import { type Call, isKnown, type Program } from '../call.ts';
import { readOptions } from '../options.ts';
import { contentOf, each, entryAt } from './files.ts';

const SHELL_NAMES = 'sh bash zsh dash ksh ash';

/** The text of a script that this line made. One that was there before is a program like any other. */
export async function writtenScript(call: Call, word: string): Promise<string | undefined> {
  return word !== '/dev/stdin' && entryAt(call, word)?.origin ? undefined : contentOf(call, word)();
}

async function runText(call: Call, text: string | undefined, [name, ...args]: string[]): Promise<void> {
  if (text === undefined || !isKnown(text)) call.markOpaque();
  if (text !== undefined) await call.script(text, { name, args });
}

const shell: Program = async (call) => {
  const args = call.args.map((arg) => arg.replace(/^\+([a-zA-Z]+)$/, '-$1'));
  const options = readOptions(args, { valued: '-o -O --rcfile --init-file', stopAtOperand: true });
  const [first, ...rest] = call.args.slice(args.length - options.operands.length);
  if (options.has('-n --version --help')) return;
  if (options.has('-c')) return runText(call, first, rest);
  if (first === undefined || first === '-' || options.has('-s'))
    return runText(call, await call.stdin(), [call.name, ...options.operands]);
  return runText(call, await writtenScript(call, first), [first, ...rest]);
};

/** A program in no table is opaque, unless it is a script that this line made. */
export const runWrittenScript: Program = async (call) => {
  const [word = ''] = call.argv;
  const text = word.includes('/') ? await writtenScript(call, word) : undefined;
  if (text === undefined) return call.markOpaque();
  const interpreter = /^#!(.{1,200})/.exec(text)?.[1]?.trim().split(/\s+/) ?? ['sh'];
  await call.spawn([...interpreter, ...call.argv]);
};

export const SHELLS: Record<string, Program> = each(SHELL_NAMES, shell);
