import { underNames } from '../collections.ts';
import { emitRead, emitReadsOrStdin, emitWrite, newScriptText } from '../file-effects.ts';
import type { LanguageName } from '../inline/analyze-code.ts';
import { lazyTextOf } from '../lazy-text.ts';
import { parseProgramArgs } from '../parse-args.ts';
import type { ProgramCall, ProgramHandler } from '../program-call.ts';

/** Analyses the code given inline, else the script that the first word names, else standard input. */
async function interpret(call: ProgramCall, language: LanguageName, inline: string[], words: string[]): Promise<void> {
  call.markOpaque();
  call.print(lazyTextOf());
  const [script = '-', ...rest] = words;
  const code = inline.length ? inline.join('\n') : await newScriptText(call, script);
  if (!code) return;
  const file = script === '-' ? undefined : call.locate(script);
  const invocation = inline.length ? { args: words } : { args: rest, file };
  await (await import('../inline/analyze-code.ts')).analyzeInlineCode(call, language, code, invocation);
}

const python: ProgramHandler = (call) => {
  // What follows `-c CODE` or `-m MODULE` belongs to the code.
  const end = call.args.findIndex((arg) => /^-[a-zA-Z]*?[cm]/.test(arg) && !/^-[WX]/.test(arg));
  const cut = end < 0 ? call.args.length : end + (/^-[^cm]*[cm]$/.test(call.args[end] ?? '') ? 2 : 1);
  const options = parseProgramArgs(call.args.slice(0, cut), { withValue: '-c -m -W -X', stopAtOperand: true });
  const words = [...options.operands, ...call.args.slice(cut)];
  const module = options.value('-m');
  if (options.has('-V --version -h --help')) return;
  return module ? call.spawn([module, ...words]) : interpret(call, 'python', options.values('-c'), words);
};

const NODE_WITH_VALUE = `-e --eval -r --require --import --loader --experimental-loader --input-type -C --conditions
  --env-file --tsconfig -P --project --cwd --preload`;

const node: ProgramHandler = (call) => {
  const options = call.options({ withValue: NODE_WITH_VALUE, attached: '--print', stopAtOperand: true });
  if (options.has('-v --version -h --help -c --check')) return;
  const words = [...options.operands];
  const inline = options.values('-e --eval --print');
  if (!inline.length && options.has('-p --print')) inline.push(...words.splice(0, 1));
  return interpret(call, 'javascript', inline, words);
};

const bun: ProgramHandler = (call) => {
  const [verb, ...rest] = call.args;
  if (verb === 'x') return call.spawn(['bunx', ...rest]);
  return node(verb === 'run' ? { ...call, args: rest } : call);
};

const deno: ProgramHandler = (call) => {
  const [verb, ...rest] = call.args;
  const args = verb === 'eval' || verb === 'run' ? rest : call.args;
  const { operands } = parseProgramArgs(args, { withValue: '-c --config --import-map --ext', stopAtOperand: true });
  return interpret(call, 'javascript', verb === 'eval' ? operands.splice(0, 1) : [], operands);
};

/** Ruby and Perl can loop over the lines of files and, with `-i`, replace each file with their output. */
function lineEditor(language: 'ruby' | 'perl', withValue: string, attached: string): ProgramHandler {
  return async (call) => {
    const options = call.options({ withValue, attached, stopAtOperand: true });
    if (options.has('-c --version') || call.args.join() === '-v') return;
    const inline = options.values(language === 'perl' ? '-e -E' : '-e');
    await interpret(call, language, inline, options.operands);
    const [files, backup] = [options.operands.slice(inline.length ? 0 : 1), options.value('-i')];
    if (options.has('-i')) for (const file of files) await editInPlace(call, file, backup);
    else if (options.has('-n -p -a -F')) emitReadsOrStdin(call, files);
  };
}

async function editInPlace(call: ProgramCall, file: string, backup?: string): Promise<void> {
  const before = emitRead(call, file, { unseen: true });
  if (backup) emitWrite(call, backup.includes('*') ? backup.replaceAll('*', file) : file + backup, await before());
  emitWrite(call, file);
}

const php: ProgramHandler = (call) => {
  const options = call.options({ withValue: '-r -d -c -f -z -S -t', stopAtOperand: true });
  if (options.has('-v --version -l')) return;
  return interpret(call, 'php', options.values('-r'), [...options.values('-f'), ...options.operands]);
};

export const INTERPRETERS: Record<string, ProgramHandler> = {
  ...underNames('python pypy py', python),
  ...underNames('node nodejs tsx ts-node', node),
  ...underNames('pwsh powershell', async (call) => (await import('../powershell/powershell.ts')).pwsh(call)),
  bun,
  deno,
  php,
  ruby: lineEditor('ruby', '-e -r -I -C -E', '-i -F -x -W'),
  perl: lineEditor('perl', '-e -E -I', '-i -F -x -M -m -C -d -D -V'),
};

/** Such as `python3.12` and `php8.3`. */
export function versionedInterpreter(name: string): ProgramHandler | undefined {
  return INTERPRETERS[/^(python|pypy|ruby|perl|php|node)[\d.]+t?$/.exec(name)?.[1] ?? ''];
}
