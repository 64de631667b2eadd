// Programs that start another.

import { lazyTextOf } from '../lazy-text.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall, type ProgramHandler } from '../program-call.ts';
import { envOutput } from './output-programs.ts';

export interface WrapperSyntax {
  valued?: string;
  /** How many operands come before the command. */
  leading?: number;
  /** The options that name the folder to run in. */
  folder?: string;
  /** The options whose value is a command line for a shell. */
  script?: string;
  /** The options with which it runs nothing. */
  idle?: string;
  /** The command's words are joined and given to a shell. */
  joinsIntoScript?: boolean;
  /** Options may come after operands, which are never a command. */
  scriptOnly?: boolean;
  /** The program's name, given how it was spelled. */
  normalizeName?(word: string): string;
}

export async function runWrapped(call: ProgramCall, args: string[], wrapper: WrapperSyntax): Promise<void> {
  const {
    leading = 0,
    folder = '',
    script = '',
    idle = '',
    joinsIntoScript: joins,
    scriptOnly,
    normalizeName: named,
  } = wrapper;
  const valued = [wrapper.valued, folder, script].filter(Boolean).join(' ');
  const options = parseProgramArgs(args, { valued, stopAtOperand: !scriptOnly });
  const words = options.operands.slice(leading);
  const env: Record<string, string> = {};
  if (options.has(`--help --version ${idle}`)) return;
  while (/^(\w+=|--?$)/.test(words[0] ?? '')) {
    const [, name, value = ''] = /^(\w+)=(.*)/s.exec(words.shift() ?? '') ?? [];
    if (name) env[name] = value;
  }
  // `flock FILE -c TEXT` puts the option after an operand.
  const text = options.value(script) ?? (script.split(' ').includes(words[0] || '-') ? words[1] : undefined);
  const [cwd, [program, ...rest]] = [options.value(folder), words];
  if (text !== undefined && call.name === 'env') return call.runScript(`${text} "$@"`, { cwd, args: words });
  if (text !== undefined || joins) {
    if (!isKnown(text ?? words.join(' '))) call.markOpaque();
    return call.runScript(text ?? words.join(' '), { cwd });
  }
  if (scriptOnly) call.markOpaque();
  else if (program !== undefined) await call.spawn([named?.(program) ?? program, ...rest], { cwd, env });
  else if (call.name === 'env') call.print(lazyTextOf(envOutput(call)));
}

const TABLE: Record<string, WrapperSyntax> = {
  env: { valued: '-u --unset', folder: '-C --chdir', script: '-S --split-string' },
  sudo: { valued: '-u --user -g --group -p --prompt -h --host -C -T -U', folder: '-D --chdir', idle: '-l -v -K' },
  doas: { valued: '-u -C' },
  su: { valued: '-s --shell -g', script: '-c --command', scriptOnly: true },
  script: { script: '-c --command', scriptOnly: true },
  timeout: { valued: '-s --signal -k --kill-after', leading: 1 },
  gtimeout: { valued: '-s --signal -k --kill-after', leading: 1 },
  nice: { valued: '-n --adjustment' },
  ionice: { valued: '-c -n', idle: '-p' },
  taskset: { leading: 1, idle: '-p' },
  time: { valued: '-f --format -o --output' },
  stdbuf: { valued: '-i -o -e --input --output --error' },
  flock: { valued: '-w --wait --timeout -E', leading: 1, script: '-c --command' },
  watch: { valued: '-n --interval', joinsIntoScript: true },
  strace: { valued: '-o -e -p -s' },
  'xvfb-run': { valued: '-s --server-args -n -f -e' },
  dotenv: { valued: '-e -f -v' },
  ...Object.fromEntries(
    'nohup setsid busybox toybox command builtin exec caffeinate unbuffer chronic cross-env shx'
      .split(' ')
      .map((name) => [name, name === 'command' ? { idle: '-v -V' } : {}]),
  ),
};

export const WRAPPERS: Record<string, ProgramHandler> = Object.fromEntries(
  Object.entries(TABLE).map(([name, wrapper]) => [name, (call: ProgramCall) => runWrapped(call, call.args, wrapper)]),
);
