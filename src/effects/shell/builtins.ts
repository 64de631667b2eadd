// The builtins that change the shell's own state. The others, such as `echo`, have handlers in `programs/`.

import { resolve } from 'node:path';
import { getOwnProperty } from '../../shared/own-property.ts';
import { underNames } from '../collections.ts';
import type { RunEffect } from '../effect.ts';
import { emitRead, newScriptText, realPathForArg } from '../file-effects.ts';
import { lazyTextOf, type ShellIo } from '../lazy-text.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { formatPrintf } from '../programs/output-programs.ts';
import { evaluateTestArgs } from './conditions.ts';
import { isExact, outOfOrder, testFile } from './exactness.ts';
import { parseScript } from './parse-script.ts';
import { mapfile, read } from './read-builtins.ts';
import type { Shell, ShellStatus } from './shell.ts';
import { exportSecretPlaceholders } from './sourced-secrets.ts';

// biome-ignore lint/suspicious/noConfusingVoidType: most builtins have no status to give
type BuiltinStatus = ShellStatus | void;
type Builtin = (shell: Shell, args: string[], io: ShellIo, run: RunEffect) => Promise<BuiltinStatus> | BuiltinStatus;

function changeFolder(shell: Shell, word: string): ShellStatus {
  const path = shell.locate(word);
  // Through a link, `..` means one folder to `cd` and another to the test.
  const isPlain = path && shell.analysis.disk.realPath(path) === shell.analysis.disk.realPath(resolve(path));
  const succeeds = isPlain && testFile(shell, '-d', word) && testFile(shell, '-x', word);
  if (!succeeds) shell.line.isExact = false;
  shell.set('OLDPWD', shell.text('PWD'));
  if (word) shell.cwd = path && resolve(path);
  return succeeds || undefined;
}

async function runInShell(shell: Shell, text: string | undefined, io: ShellIo, run: RunEffect): Promise<void> {
  run.opaque = text === undefined || !isKnown(text);
  run.wraps = text !== undefined;
  if (text !== undefined)
    await shell.analysis.runUnlessRecursive(text, () => shell.evaluate(shell, parseScript(text), io));
}

function runWrapped(shell: Shell, argv: string[], io: ShellIo, run: RunEffect) {
  run.wraps = argv.length > 0;
  return run.wraps ? shell.analysis.nested(() => runBuiltinOrProgram(shell, argv, io)) : undefined;
}

const parseAssignments = (args: string[]) =>
  parseProgramArgs(args).operands.map((arg) => /^([^=]*)(?:=(.*))?$/s.exec(arg)?.slice(1) as [string, string?]);

const declare: Builtin = (shell, args, _, { name: builtin }) => {
  for (const [name, value] of parseAssignments(args)) {
    // An assignment has been made already, with its origin, unless it was quoted.
    if (value !== undefined && shell.get(name)?.[0] !== value) shell.set(name, value);
    if (builtin === 'export' || args.includes('-x')) shell.exported.add(name);
  }
};

const source: Builtin = async (shell, [word = '', ...args], io, run) => {
  const call = shell.analysis.createCall(run, shell.processContext(io));
  emitRead(call, word, { unseen: true });
  const path = realPathForArg(call, word);
  if (path) await exportSecretPlaceholders(shell, path);
  const outer = shell.args;
  if (args.length) shell.args = args;
  await runInShell(shell, await newScriptText(call, word), io, run);
  shell.args = outer;
};

/** `break` and `continue` take effect only if they are certain to be reached. */
const jump: Builtin = ({ loop, line }, args, _io, { name }) => {
  if (loop && !loop.conditionDepth) loop.jump = name === 'break' ? 'break' : 'continue';
  if (!loop?.jump || args.length) line.isExact = false;
};

const BUILTINS: Record<string, Builtin> = {
  cd(shell, args) {
    const [word = shell.text('HOME')] = parseProgramArgs(args).operands;
    if (args.length > 1) shell.line.isExact = false;
    return changeFolder(shell, word === '-' ? shell.text('OLDPWD') : word);
  },
  pushd(shell, [word = UNKNOWN]) {
    shell.folderStack = [...shell.folderStack, shell.cwd];
    return changeFolder(shell, /^[+-]/.test(word) ? UNKNOWN : word);
  },
  popd(shell) {
    if (shell.folderStack.length) changeFolder(shell, shell.folderStack.at(-1) ?? UNKNOWN);
    shell.folderStack = shell.folderStack.slice(0, -1);
  },
  ...underNames('export declare typeset local readonly', declare),
  unset(shell, args) {
    for (const [name] of parseAssignments(args)) {
      if (args.includes('-f')) shell.functions.delete(name);
      else if (name === 'IFS') shell.variables.delete(name);
      else shell.variables.set(name, []);
    }
  },
  let(shell, args) {
    for (const arg of args) shell.set(/\w+/.exec(arg)?.[0] ?? '', UNKNOWN);
  },
  getopts: (shell, [, name = '']) => shell.set(name, UNKNOWN),
  set(shell, args) {
    const dashed = args.map((arg) => arg.replace(/^\+/, '-'));
    const { operands, separatorIndex } = parseProgramArgs(dashed, { withValue: '-o' });
    const nounset = / ([-+])(?:[a-z]*u|[a-z]*o nounset)/.exec(` ${args.join(' ').split('--')[0]}`)?.[1];
    if (nounset) nounset === '-' ? shell.options.add('nounset') : shell.options.delete('nounset');
    if (operands.length || separatorIndex !== undefined) shell.args = operands;
  },
  shift(shell, [count = '1']) {
    if (!shell.args.includes(UNKNOWN)) shell.args = shell.args.slice(+count);
  },
  shopt(shell, [flag, ...names]) {
    for (const name of names) flag === '-s' ? shell.options.add(name) : shell.options.delete(name);
  },
  alias(shell, args) {
    for (const [name, value] of parseAssignments(args)) if (value) shell.aliases.set(name, value);
  },
  unalias(shell, args) {
    for (const name of args) shell.aliases.delete(name);
  },
  ...underNames('source .', source),
  eval: (shell, args, io, run) => runInShell(shell, args.join(' '), io, run),
  async trap(shell, args, io, run) {
    const [action, signal] = parseProgramArgs(args, { stopAtOperand: true }).operands;
    if (signal && action !== '-')
      await outOfOrder(shell, () => runInShell(shell.fork(), action, { ...io, stdout: [] }, run));
  },
  exec: (shell, args, io, run) =>
    runWrapped(shell, parseProgramArgs(args, { withValue: '-a', stopAtOperand: true }).operands, io, run),
  builtin: runWrapped,
  command(shell, args, io, run) {
    const options = parseProgramArgs(args, { stopAtOperand: true });
    return options.has('-v -V') ? void io.stdout.push(lazyTextOf()) : runWrapped(shell, options.operands, io, run);
  },
  test: evaluateTestArgs,
  '[': (shell, args) => (args.at(-1) === ']' ? evaluateTestArgs(shell, args.slice(0, -1)) : undefined),
  ...underNames('break continue', jump),
  read,
  ...underNames('mapfile readarray', mapfile),
};

const printToVariable: Builtin = (shell, [, name = '', ...rest]) => shell.set(name, formatPrintf(rest));

export async function runBuiltinOrProgram(shell: Shell, argv: string[], io: ShellIo): Promise<ShellStatus> {
  const [name = '', ...args] = argv;
  const builtin = name === 'printf' && args[0] === '-v' ? printToVariable : getOwnProperty(BUILTINS, name);
  if (builtin) return (await builtin(shell, args, io, shell.analysis.emitRun(argv, shell.cwd))) ?? undefined;
  await shell.analysis.runProgram(argv, shell.processContext(io));
  return programStatus(shell, name, args);
}

/** The status of the few commands that stand in for a file test, or come between it and its `||`. */
function programStatus(shell: Shell, name: string, args: string[]): ShellStatus {
  if (name === 'exit')
    shell.hasExited = /^\d*$/.test(args.join(' ')) && !shell.line.unknownConditions && isExact(shell);
  if (name === 'echo') return isExact(shell) || undefined;
  const [word = '', ...others] = args.filter((arg) => !/^-[lad]+$/.test(arg));
  if (name !== 'ls' || others.length || word.startsWith('-')) return undefined;
  return testFile(shell, '-f', word) || undefined;
}
