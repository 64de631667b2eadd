// The builtins that change the shell's own state. The others, such as `echo`, have handlers in `programs/`.

import { resolve } from 'node:path';
import { parse } from 'unbash';
import { getOwnProperty } from '../../shared/own-property.ts';
import { underNames } from '../collections.ts';
import type { RunEffect } from '../effect.ts';
import { emitRead, newScriptText, realPathForArg } from '../file-effects.ts';
import { lazyTextOf, type ShellIo } from '../lazy-text.ts';
import { parseProgramArgs } from '../parse-args.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { formatPrintf } from '../programs/output-programs.ts';
import { evaluateTestArgs } from './conditions.ts';
import { mapfile, read } from './read-builtins.ts';
import type { Shell, ShellStatus } from './shell.ts';
import { exportSecretPlaceholders } from './sourced-secrets.ts';

// biome-ignore lint/suspicious/noConfusingVoidType: most builtins have no status to give
type BuiltinStatus = ShellStatus | void;
type Builtin = (shell: Shell, args: string[], io: ShellIo, run: RunEffect) => Promise<BuiltinStatus> | BuiltinStatus;

function changeFolder(shell: Shell, word: string): void {
  const path = shell.locate(word);
  shell.set('OLDPWD', shell.text('PWD'));
  if (word) shell.cwd = path && resolve(path);
}

async function runInShell(shell: Shell, text: string | undefined, io: ShellIo, run: RunEffect): Promise<void> {
  run.opaque = text === undefined || !isKnown(text);
  run.wraps = text !== undefined;
  if (text !== undefined) await shell.analysis.runUnlessRecursive(text, () => shell.evaluate(shell, parse(text), io));
}

function runWrapped(shell: Shell, argv: string[], io: ShellIo, run: RunEffect) {
  run.wraps = argv.length > 0;
  return run.wraps ? shell.analysis.nested(() => runBuiltinOrProgram(shell, argv, io)) : undefined;
}

const parseAssignments = (args: string[]) =>
  parseProgramArgs(args).operands.map((arg) => /^([^=]*)(?:=(.*))?$/s.exec(arg)?.slice(1) as [string, string?]);

const declare: Builtin = (shell, args, _, { name: builtin }) => {
  for (const [name, value] of parseAssignments(args)) {
    if (value !== undefined) shell.set(name, value);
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
const jump: Builtin = ({ loop }, _args, _io, { name }) => {
  if (loop && !loop.conditionDepth) loop.jump = name === 'break' ? 'break' : 'continue';
};

const BUILTINS: Record<string, Builtin> = {
  cd(shell, args) {
    const [word = shell.text('HOME')] = parseProgramArgs(args).operands;
    changeFolder(shell, word === '-' ? shell.text('OLDPWD') : word);
  },
  pushd(shell, [word = UNKNOWN]) {
    shell.folderStack = [...shell.folderStack, shell.cwd];
    changeFolder(shell, /^[+-]/.test(word) ? UNKNOWN : word);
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
    if (signal && action !== '-') await runInShell(shell.fork(), action, { ...io, stdout: [] }, run);
  },
  exec: (shell, args, io, run) =>
    runWrapped(shell, parseProgramArgs(args, { withValue: '-a', stopAtOperand: true }).operands, io, run),
  builtin: runWrapped,
  command(shell, args, io, run) {
    const options = parseProgramArgs(args, { stopAtOperand: true });
    return options.has('-v -V') ? void io.stdout.push(lazyTextOf()) : runWrapped(shell, options.operands, io, run);
  },
  test: (_, args) => evaluateTestArgs(args),
  '[': (_, args) => evaluateTestArgs(args.slice(0, -1)),
  ...underNames('break continue', jump),
  read,
  ...underNames('mapfile readarray', mapfile),
};

const printToVariable: Builtin = (shell, [, name = '', ...rest]) => shell.set(name, formatPrintf(rest));

export async function runBuiltinOrProgram(shell: Shell, argv: string[], io: ShellIo): Promise<ShellStatus> {
  const [name = '', ...args] = argv;
  const builtin = name === 'printf' && args[0] === '-v' ? printToVariable : getOwnProperty(BUILTINS, name);
  if (!builtin) return void (await shell.analysis.runProgram(argv, shell.processContext(io)));
  return (await builtin(shell, args, io, shell.analysis.emitRun(argv, shell.cwd))) ?? undefined;
}
