// A simple command: assignments, words, redirections, and then an alias, a function, a builtin or a program.

import { type Assignment, type Command, type Function as FunctionNode, parse } from 'unbash';
import { giveTo, programsIn, routeOutput } from '../data-flow.ts';
import { lazyTextOf, markUnseen, type ShellIo, stdinOf } from '../lazy-text.ts';
import { UNKNOWN } from '../program-call.ts';
import { runBuiltinOrProgram } from './builtins.ts';
import { checkEmptyVariables, noteChecked } from './empty-variables.ts';
import { isExact } from './exactness.ts';
import { argumentOrigins, mark, type Origin, sourcesOf, valueOrigins, withoutMarks } from './origins.ts';
import { withRedirections } from './redirections.ts';
import type { Shell, ShellStatus } from './shell.ts';
import { WordExpander } from './word-expander.ts';

type RunBody = (shell: Shell, body: FunctionNode['body'], io: ShellIo) => Promise<ShellStatus>;

/** Files read for the arguments of these, as in `export $(cat .env)`, go to the environment and are not shown. */
const LOADS_ENVIRONMENT = new Set(['export', 'eval', 'env', 'source', '.']);
/** The code that these run takes the output of the programs that it starts. */
const INTERPRETER = /^(?:python[\d.]*|node|bun|deno|tsx|ruby|perl|php)$/;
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
  const first = expander.origins.length;
  const text = (before[0] ?? '') + (await expander.expandToText(value));
  const origins = expander.origins.slice(first);
  if (index) await expander.expandToText(index);
  shell.set(name, index ? UNKNOWN : text);
  const template = append || index ? UNKNOWN : (origins.at(-1)?.template ?? text);
  if (template === mark()) shell.line.checked.delete(name);
  const origin = { template: template === mark() ? mark(name) : template, sources: sourcesOf(origins) };
  if (text.includes(UNKNOWN) || origin.sources.length) valueOrigins.set(shell.variables.get(name) ?? [], origin);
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

/** Takes out the first origin whose word is this argument. */
function takeOrigin(origins: Set<Origin>, arg: string): Origin | undefined {
  for (const origin of arg.includes(UNKNOWN) ? origins : [])
    if (withoutMarks(origin.template) === arg && origins.delete(origin)) return origin;
  return undefined;
}

/** Follows a command's words to the programs that got them. `start` is the index of its first effect. */
function traceWords(shell: Shell, [name = '', ...args]: string[], origins: Origin[], start: number): void {
  const effects = shell.analysis.effects.slice(start);
  const sources = sourcesOf(origins);
  if (sources.length && !shell.functions.has(name))
    for (const run of programsIn(effects)) giveTo(run, 'argument', sources);
  const interpreter = effects.findIndex((effect) => effect.kind === 'run' && INTERPRETER.test(effect.name));
  if (interpreter >= 0 && !shell.functions.has(name)) routeOutput(effects.slice(interpreter + 1), []);
  if (name === 'test' || name === '[') noteChecked(shell, origins, args);
  if (name === 'cd' || name === 'pushd') shell.folderTemplate = origins.at(-1)?.template;
  else checkEmptyVariables(shell, origins, start);
}

export async function runSimpleCommand(shell: Shell, node: Command, io: ShellIo, runBody: RunBody) {
  const { analysis } = shell;
  const alias = shell.aliases.get(node.name?.text ?? '');
  const expander = new WordExpander(shell, io);
  const start = analysis.effects.length;
  const argv = await expandArgv(node, expander);
  const origins = [...expander.origins];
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
      return (analysis.effects.length === start && isExact(shell)) || undefined;
    }
    const first = analysis.effects.length;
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
      const unused = new Set(origins);
      argumentOrigins.set(
        args,
        args.map((arg) => takeOrigin(unused, arg)),
      );
      await runFunction(shell, body, args, () => runBody(shell, body, inner));
    } else {
      status = await runBuiltinOrProgram(shell, argv, inner);
    }
    traceWords(shell, argv, origins, first);
    // After `exec > file`, the file holds whatever the rest of the line prints.
    if (name === 'exec' && !args.length) inner.stdout.push(lazyTextOf());
    if (name === 'exec' && inner.stdin !== io.stdin) io.stdin = stdinOf();
    for (const name of newlyExported) shell.exported.delete(name);
    shell.restore(before);
    return status;
  });
}
