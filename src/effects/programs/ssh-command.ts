import { parseProgramArgs } from '../parse-args.ts';

const SYNTAX = { withValue: '-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w', stopAtOperand: true };

/** The command line that ssh gives to the remote shell, or `''` if it gives none. Options may follow the host too. */
export function sshCommand(args: string[]): string {
  const afterHost = parseProgramArgs(args, SYNTAX).operands.slice(1);
  return parseProgramArgs(afterHost, SYNTAX).operands.join(' ');
}
