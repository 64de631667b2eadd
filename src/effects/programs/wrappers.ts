// Programs that start another program, such as `env`, `sudo` and `timeout`.

import { mapValues, underNames } from '../collections.ts';
import { lazyTextOf } from '../lazy-text.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, type ProgramCall } from '../program-call.ts';
import { envOutput } from './output-programs.ts';

export interface WrapperSyntax {
  withValue?: string;
  /** How many operands come before the command. */
  leading?: number;
  /** The options that name the folder to run in. */
  folder?: string;
  /** The options whose value is a command line for a shell. */
  script?: string;
  /** The options with which it starts no program. */
  noRunOptions?: string;
  /** The command's words are joined and given to a shell. */
  joinsIntoScript?: boolean;
  /** It runs only a `script` option's value. Its operands are not a command, and options may follow them. */
  scriptOnly?: boolean;
  /** Turns the operand into a program name, such as `prettier@3` into `prettier`. */
  normalizeName?(word: string): string;
}

/** Finds the wrapped command in `args`, and simulates it. */
export async function runWrapped(call: ProgramCall, args: string[], wrapper: WrapperSyntax): Promise<void> {
  const { folder = '', script = '', noRunOptions = '', joinsIntoScript, scriptOnly, normalizeName } = wrapper;
  const withValue = [wrapper.withValue, folder, script].filter(Boolean).join(' ');
  const options = parseProgramArgs(args, { withValue, stopAtOperand: !scriptOnly });
  const words = options.operands.slice(wrapper.leading);
  const env: Record<string, string> = {};
  if (options.has(`--help --version ${noRunOptions}`)) return;
  while (/^(\w+=|--?$)/.test(words[0] ?? '')) {
    const [, name, value = ''] = /^(\w+)=(.*)/s.exec(words.shift() ?? '') ?? [];
    if (name) env[name] = value;
  }
  // `flock FILE -c TEXT` puts the option after an operand.
  const text = options.value(script) ?? (script.split(' ').includes(words[0] || '-') ? words[1] : undefined);
  const [cwd, [program, ...rest]] = [options.value(folder), words];
  if (text !== undefined && call.name === 'env') return call.runScript(`${text} "$@"`, { cwd, args: words });
  if (text !== undefined || joinsIntoScript) {
    if (!isKnown(text ?? words.join(' '))) call.markOpaque();
    return call.runScript(text ?? words.join(' '), { cwd });
  }
  if (scriptOnly) call.markOpaque();
  else if (program !== undefined) await call.spawn([normalizeName?.(program) ?? program, ...rest], { cwd, env });
  else if (call.name === 'env') call.print(lazyTextOf(envOutput(call)));
}

const TABLE: Record<string, WrapperSyntax> = {
  env: { withValue: '-u --unset', folder: '-C --chdir', script: '-S --split-string' },
  sudo: {
    withValue: '-u --user -g --group -p --prompt -h --host -C -T -U',
    folder: '-D --chdir',
    noRunOptions: '-l -v -K',
  },
  doas: { withValue: '-u -C' },
  su: { withValue: '-s --shell -g', script: '-c --command', scriptOnly: true },
  script: { script: '-c --command', scriptOnly: true },
  ...underNames('timeout gtimeout', { withValue: '-s --signal -k --kill-after', leading: 1 }),
  nice: { withValue: '-n --adjustment' },
  ionice: { withValue: '-c -n', noRunOptions: '-p' },
  taskset: { leading: 1, noRunOptions: '-p' },
  time: { withValue: '-f --format -o --output' },
  stdbuf: { withValue: '-i -o -e --input --output --error' },
  flock: { withValue: '-w --wait --timeout -E', leading: 1, script: '-c --command' },
  watch: { withValue: '-n --interval', joinsIntoScript: true },
  strace: { withValue: '-o -e -p -s' },
  'xvfb-run': { withValue: '-s --server-args -n -f -e' },
  dotenv: { withValue: '-e -f -v' },
  command: { noRunOptions: '-v -V' },
  ...underNames('nohup setsid busybox toybox builtin exec caffeinate unbuffer chronic cross-env shx', {}),
};

export const WRAPPERS = mapValues(TABLE, (wrapper) => (call: ProgramCall) => runWrapped(call, call.args, wrapper));
