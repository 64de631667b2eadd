// A simple command: assignments, words, redirections, and then an alias, a function, a builtin or a program.

import { type Assignment, type Command, type Function as FunctionNode, parse } from 'unbash';
import { lazyTextOf, markUnseen, type ShellIo, stdinOf } from '../lazy-text.ts';
import { UNKNOWN } from '../program-call.ts';
import { runBuiltinOrProgram } from './builtins.ts';
import { withRedirections } from './redirections.ts';
import type { Shell, ShellStatus } from './shell.ts';
import { WordExpander } from './word-expander.ts';

type RunBody = (shell: Shell, body: FunctionNode['body'], io: ShellIo) => Promise<ShellStatus>;

/** Files read for the arguments of these, as in `export $(cat .env)`, go to the environment and are not shown. */
const LOADS_ENVIRONMENT = new Set(['export', 'eval', 'env', 'source', '.']);
const MAX_ITEMS = 50_000;

/** Performs an assignment, and returns it as the word that `export` or `local` would receive. */
async function assign({ name, value, append, index }: Assignment, expander: WordExpander): Promise<string> {
  const { shell } = expander;
  const before = append ? (shell.get(name) ?? (value.type === 'Word' ? [UNKNOWN] : [])) : [];
  if (value.type === 'ArrayValue') {
    const items = [...before, ...(await expander.expandToFields(value.elements))];
    shell.variables.set(name, items.length > MAX_ITEMS ? [UNKNOWN] : items);
    return name;
  }
  const text = (before[0] ?? '') + (await expander.expandToText(value));
  if (index) await expander.expandToText(index);
  shell.set(name, index ? UNKNOWN : text);
  return `${name}=${text}`;
}

async function expandArgv({ name, args }: Command, expander: WordExpander): Promise<string[]> {
  const { shell } = expander;
  const argv: string[][] = [];
  for (const arg of name ? [name, ...args] : []) {
    if (name?.value === 'local' || name?.value === 'declare') {
      const variable = arg.type === 'Word' ? arg.value : arg.name;
      if (!shell.shadowed?.has(variable)) shell.shadowed?.set(variable, shell.variables.get(variable));
    }
    if (arg.type === 'Word') argv.push(await expander.expandToFields([arg]));
    else
      argv.push([await assign(arg, name?.value === 'alias' ? new WordExpander(shell.fork(), expander.io) : expander)]);
  }
  return argv.flat();
}

async function runFunction(shell: Shell, body: FunctionNode['body'], args: string[], work: () => Promise<ShellStatus>) {
  const outer = { args: shell.args, shadowed: shell.shadowed, loop: shell.loop };
  const shadowed = new Map();
  Object.assign(shell, { args, shadowed, loop: undefined });
  await shell.analysis.runUnlessRecursive(body, work);
  shell.restore(shadowed);
  Object.assign(shell, outer);
}

export async function runSimpleCommand(shell: Shell, node: Command, io: ShellIo, runBody: RunBody) {
  const { analysis } = shell;
  const alias = shell.aliases.get(node.name?.text ?? '');
  const expander = new WordExpander(shell, io);
  const start = analysis.effects.length;
  const argv = await expandArgv(node, expander);
  const [name = '', ...args] = argv;
  const assignments = node.prefix.filter((item) => item.type === 'Assignment');
  const before = new Map(assignments.map(({ name }) => [name, shell.variables.get(name)]));
  const newlyExported = argv.length ? [...before.keys()].filter((name) => !shell.exported.has(name)) : [];

  return withRedirections(shell, node.redirects, io, async (inner) => {
    for (const assignment of assignments) await assign(assignment, expander);
    if (LOADS_ENVIRONMENT.has(name) || (argv.length && assignments.length && name !== 'echo'))
      markUnseen(analysis.effects.slice(start));
    if (!argv.length) {
      // `$(< file)` is the one place where a lone redirection prints.
      if (node.redirects.some(({ operator }) => operator === '<')) inner.stdout.push(inner.stdin.text);
      return undefined;
    }
    for (const name of newlyExported) shell.exported.add(name);
    const body = shell.functions.get(name);
    let status: ShellStatus;
    if (alias !== undefined) {
      const expanded = shell.fork();
      expanded.aliases.delete(name);
      expanded.args = args;
      await analysis.runUnlessRecursive(alias, () => shell.evaluate(expanded, parse(`${alias} "$@"`), inner));
      shell.cwd = expanded.cwd;
    } else if (body) {
      analysis.emitRun(argv, shell.cwd).wraps = true;
      await runFunction(shell, body, args, () => runBody(shell, body, inner));
    } else {
      status = await runBuiltinOrProgram(shell, argv, inner);
    }
    // After `exec > file`, the file holds whatever the rest of the line prints.
    if (name === 'exec' && !args.length) inner.stdout.push(lazyTextOf());
    if (name === 'exec' && inner.stdin !== io.stdin) io.stdin = stdinOf();
    for (const name of newlyExported) shell.exported.delete(name);
    shell.restore(before);
    return status;
  });
}
