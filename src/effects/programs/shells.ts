import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler } from '../program-call.ts';
import { entryForArg, peekContent, underNames } from './file-effects.ts';

const SHELL_NAMES = 'sh bash zsh dash ksh ash';

/** The text of a script that this line made. One that was there before is a program like any other. */
export async function newScriptText(call: ProgramCall, word: string): Promise<string | undefined> {
  return word !== '/dev/stdin' && entryForArg(call, word)?.origin ? undefined : peekContent(call, word)();
}

async function runText(call: ProgramCall, text: string | undefined, [name, ...args]: string[]): Promise<void> {
  if (text === undefined || !isKnown(text)) call.markOpaque();
  if (text !== undefined) await call.runScript(text, { name, args });
}

const shell: ProgramHandler = async (call) => {
  const args = call.args.map((arg) => arg.replace(/^\+([a-zA-Z]+)$/, '-$1'));
  const options = parseProgramArgs(args, { valued: '-o -O --rcfile --init-file', stopAtOperand: true });
  const [first, ...rest] = call.args.slice(args.length - options.operands.length);
  if (options.has('-n --version --help')) return;
  if (options.has('-c')) return runText(call, first, rest);
  if (first === undefined || first === '-' || options.has('-s'))
    return runText(call, await call.stdin(), [call.name, ...options.operands]);
  return runText(call, await newScriptText(call, first), [first, ...rest]);
};

/** A program in no table is opaque, unless it is a script that this line made. */
export const runUnknownProgram: ProgramHandler = async (call) => {
  const [word = ''] = call.argv;
  const text = word.includes('/') ? await newScriptText(call, word) : undefined;
  if (text === undefined) return call.markOpaque();
  const interpreter = /^#!(.{1,200})/.exec(text)?.[1]?.trim().split(/\s+/) ?? ['sh'];
  await call.spawn([...interpreter, ...call.argv]);
};

export const SHELLS: Record<string, ProgramHandler> = underNames(SHELL_NAMES, shell);
