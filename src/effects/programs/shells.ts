import { underNames } from '../collections.ts';
import { newScriptText } from '../file-effects.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler } from '../program-call.ts';
import { runGuardedCommand } from './unknown-wrappers.ts';

async function runText(call: ProgramCall, text: string | undefined, [name, ...args]: string[]): Promise<void> {
  if (text === undefined || !isKnown(text)) call.markOpaque();
  if (text !== undefined) await call.runScript(text, { name, args });
}

const shell: ProgramHandler = async (call) => {
  const args = call.args.map((arg) => arg.replace(/^\+([a-zA-Z]+)$/, '-$1'));
  const options = parseProgramArgs(args, { withValue: '-o -O --rcfile --init-file', stopAtOperand: true });
  const [first, ...rest] = call.args.slice(args.length - options.operands.length);
  if (options.has('-n --version --help')) return;
  if (options.has('-c')) return runText(call, first, rest);
  if (first === undefined || first === '-' || options.has('-s'))
    return runText(call, await call.stdin(), [call.name, ...options.operands]);
  return runText(call, await newScriptText(call, first), [first, ...rest]);
};

/** A program without a handler is opaque, unless it is a script that this command line wrote. It may be a wrapper. */
export const runUnknownProgram: ProgramHandler = async (call) => {
  const [word = ''] = call.argv;
  const text = word.includes('/') ? await newScriptText(call, word) : undefined;
  if (text === undefined) {
    call.markOpaque();
    return runGuardedCommand(call);
  }
  const interpreter = /^#!(.{1,200})/.exec(text)?.[1]?.trim().split(/\s+/) ?? ['sh'];
  await call.spawn([...interpreter, ...call.argv]);
};

export const SHELLS: Record<string, ProgramHandler> = underNames('sh bash zsh dash ksh ash', shell);
