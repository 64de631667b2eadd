// Lists, pipes, conditions and loops. Every branch is followed, unless its condition is decided: by a file test
// while the simulation is exact or, so that a loop which filters files affects only those that pass, by known words.

import type * as Bash from 'unbash';
import { inputsOf, routeOutput } from '../data-flow.ts';
import type { Effect, ReadEffect } from '../effect.ts';
import { concatLazyText, lazyTextOf, type ShellIo, stdinOf } from '../lazy-text.ts';
import { nestingLimitError } from '../limits.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { patternToRegExp } from '../shell-pattern.ts';
import { evaluateArithmetic } from './arithmetic.ts';
import { evaluateTestExpression, negateStatus } from './conditions.ts';
import { noteChecked } from './empty-variables.ts';
import { outOfOrder, perhaps } from './exactness.ts';
import { withRedirections } from './redirections.ts';
import type { LoopState, ScriptEvaluator, Shell, ShellStatus } from './shell.ts';
import { runSimpleCommand } from './simple-command.ts';
import { markSuccessChain, noteStrutCommand } from './success-chain.ts';
import { WordExpander } from './word-expander.ts';

type Node = Bash.PipelineNode | Bash.AndOr | Bash.CompoundList;
type Runner<N> = (shell: Shell, node: N, io: ShellIo) => Promise<ShellStatus>;

const MAX_ITERATIONS = 2000;
/** Nodes that do not count towards the nesting limit. */
const FLAT_NODES = new Set(['Command', 'Pipeline', 'AndOr', 'CompoundList', 'Redirected']);

export const runParsedScript: ScriptEvaluator = (shell, script, io) => {
  if (script.errors?.some(({ message }) => message.includes('nesting depth'))) throw nestingLimitError();
  if (script.errors?.length) shell.analysis.markOpaque();
  return runList(shell, script, io);
};

function runNode(shell: Shell, node: Node, io: ShellIo): Promise<ShellStatus> {
  const work = () => (RUNNERS[node.type] as Runner<Node>)(shell, node, io);
  return FLAT_NODES.has(node.type) ? work() : shell.analysis.nested(work);
}

const runList: Runner<Pick<Bash.Script, 'commands'>> = async (shell, { commands }, io) => {
  let status: ShellStatus;
  for (const { command, background } of commands) {
    if (shell.loop?.jump || shell.hasExited) break;
    if (background) await outOfOrder(shell, () => runNode(shell.fork(), command, io));
    status = background ? undefined : await runNode(shell, command, io);
  }
  return status;
};

/** Runs a conditional node. It is skipped when the condition is known to be false. */
async function runIf(condition: ShellStatus, shell: Shell, node: Node, io: ShellIo): Promise<ShellStatus> {
  const { loop } = shell;
  if (condition === false || loop?.jump || shell.hasExited) return undefined;
  if (condition) return runNode(shell, node, io);
  if (loop) loop.conditionDepth++;
  const status = await perhaps(shell, () => runNode(shell, node, io));
  if (loop) loop.conditionDepth--;
  return status;
}

/** Runs one of several branches, each from the folder `start`. The first that changes folder sets it afterwards. */
async function runBranch(condition: ShellStatus, start: string | undefined, shell: Shell, node: Node, io: ShellIo) {
  const currentCwd = shell.cwd;
  const printed: ShellIo['stdout'] = [];
  shell.cwd = start;
  const status = await runIf(condition, shell, node, { ...io, stdout: printed });
  if (currentCwd !== start) shell.cwd = currentCwd;
  const output = concatLazyText(printed);
  io.stdout.push(condition !== undefined ? output : async () => ((await output()) === '' ? '' : undefined));
  return status;
}

/** Repeats `body` while `next` gives true, and one last time if its result is unknown. */
async function repeat(shell: Shell, body: Node, io: ShellIo, next: (iteration: number) => Promise<ShellStatus>) {
  const outer = shell.loop;
  const loop: LoopState = { conditionDepth: 0 };
  shell.loop = loop;
  for (let iteration = 0; loop.jump !== 'break' && !shell.hasExited; iteration++) {
    loop.jump = undefined;
    const continues = await next(iteration);
    if (continues === false) break;
    if (iteration && (iteration > MAX_ITERATIONS || !shell.analysis.spendStep())) {
      shell.analysis.markOpaque();
      break;
    }
    // This one pass stands for all later iterations, whose values may differ, so follow every branch in it.
    if (!continues) shell.loop = undefined;
    await runNode(shell, body, io);
    if (!continues) {
      io.stdout.push(lazyTextOf(undefined));
      break;
    }
  }
  shell.loop = outer;
  return undefined;
}

/** Runs a loop for which the number of passes may be unknown. */
const repeatInexactly: typeof repeat = (shell, ...rest) =>
  perhaps(shell, () => outOfOrder(shell, () => repeat(shell, ...rest)));

async function arithmeticStatus(expression: Bash.ArithmeticExpression | undefined, expander: WordExpander) {
  const value = await evaluateArithmetic(expression, expander);
  return Number.isNaN(value) || !expander.shell.loop ? undefined : value !== 0;
}

const runFor: Runner<Bash.For | Bash.Select> = async (shell, { type, name, wordlist, body }, io) => {
  const values = wordlist ? await new WordExpander(shell, io).expandToFields(wordlist) : shell.args;
  const run = type === 'For' && values.every(isKnown) ? repeat : repeatInexactly;
  return run(shell, body, io, async (iteration) => {
    if (iteration < values.length) shell.set(name.value, values[iteration] ?? UNKNOWN);
    return iteration < values.length;
  });
};

/** Runs one command of a pipe. With `pipefail`, no single one gives the status. */
async function runStage(shell: Shell, isLast: boolean, run: (shell: Shell) => Promise<ShellStatus>): Promise<void> {
  const fork = shell.fork();
  const work = () => outOfOrder(fork, () => run(fork));
  // In zsh, what the last command sets outlasts the pipe.
  await (isLast ? perhaps(fork, work) : work());
}

const RUNNERS: { [T in Node['type']]: Runner<Extract<Node, { type: T }>> } = {
  CompoundList: runList,
  BraceGroup: (shell, { body }, io) => runList(shell, body, io),
  // An `exit` or `set -e` may end a subshell before its last command, so its status is unknown.
  Subshell: async (shell, { body }, io) => void (await runList(shell.fork(), body, { ...io })),
  Coproc: (shell, { body }) => outOfOrder(shell, () => runNode(shell.fork(), body, { stdin: stdinOf(), stdout: [] })),
  Redirected: (shell, { command, redirects }, io) =>
    withRedirections(shell, redirects, io, (inner) => runNode(shell, command, inner)),
  TestCommand: (shell, { expression }, io) => evaluateTestExpression(expression, new WordExpander(shell, io)),
  ArithmeticCommand: (shell, { expression }, io) => arithmeticStatus(expression, new WordExpander(shell, io)),
  For: runFor,
  Select: runFor,

  async Command(shell, node, io) {
    const { effects } = shell.analysis;
    const first = effects.length;
    const status = await runSimpleCommand(shell, node, io, runNode);
    noteStrutCommand(node, effects.slice(first));
    return status;
  },

  async Function(shell, { name, body }) {
    shell.functions.set(name.value, body);
    return undefined;
  },

  async Pipeline(shell, { commands, prefixes }, io) {
    let { stdin } = io;
    let reads: ReadEffect[] = [];
    let previous: Effect[] = [];
    let status: ShellStatus;
    for (const [at, command] of commands.entries()) {
      const start = shell.analysis.effects.length;
      const stdout = at === commands.length - 1 ? io.stdout : [];
      const run = (within: Shell) => runNode(within, command, { ...io, stdin, stdout });
      if (commands.length === 1) status = await run(shell);
      else await runStage(shell, at === commands.length - 1, run);
      const stage = shell.analysis.effects.slice(start);
      routeOutput(previous, inputsOf(stage));
      previous = stage;
      const added = shell.analysis.readsSince(start);
      if (added.length) reads = reads.concat(added);
      stdin = { text: concatLazyText(stdout), reads };
    }
    return prefixes.filter(({ type }) => type === 'Negation').length % 2 ? negateStatus(status) : status;
  },

  async AndOr(shell, node, io) {
    const { commands, operators } = node;
    const { effects } = shell.analysis;
    const first = effects.length;
    let status: ShellStatus = true;
    let start = shell.cwd;
    for (const [at, command] of commands.entries()) {
      if (operators[at - 1] === '||') {
        const next = await runBranch(negateStatus(status), start, shell, command, io);
        status = status === false ? next : status || next || undefined;
      } else {
        start = shell.cwd;
        const next = await runIf(status, shell, command, io);
        status = status === undefined ? (next === false ? false : undefined) : status && next;
        if (operators[at] !== '&&') markSuccessChain(node, at + 1, effects.slice(first));
      }
    }
    return status;
  },

  async If(shell, node, io) {
    let isReached: ShellStatus = true;
    let start = shell.cwd;
    for (const [at, { clause, then }] of [node, ...node.elif].entries()) {
      const passes = await runIf(isReached, shell, clause, io);
      if (!at) start = shell.cwd;
      await runBranch(passes !== false && isReached && passes, start, shell, then, io);
      if (isReached !== false && passes !== false) isReached = negateStatus(passes);
    }
    if (node.else) await runBranch(isReached, start, shell, node.else, io);
    return undefined;
  },

  async Case(shell, { word, items }, io) {
    const expander = new WordExpander(shell, io);
    const [subject, start] = [await expander.expandToText(word), shell.cwd];
    let [hasMatched, fallsThrough] = [false, false];
    let isCertain = isKnown(subject) && Boolean(shell.loop);
    noteChecked(shell, expander.origins);
    for (const { pattern, body, terminator } of items) {
      let matches: boolean = fallsThrough;
      for (const choice of pattern) {
        const text = await expander.expandToPattern(choice);
        const matcher = isKnown(text) ? patternToRegExp(text) : undefined;
        isCertain &&= Boolean(matcher);
        matches ||= !hasMatched && Boolean(matcher?.test(subject));
      }
      await runBranch(isCertain ? matches : undefined, start, shell, body, io);
      fallsThrough = matches && terminator === ';&';
      hasMatched ||= matches && terminator !== ';;&';
    }
    return undefined;
  },

  While: (shell, { kind, clause, body }, io) =>
    repeatInexactly(shell, body, io, async () => {
      const status = await runList(shell, clause, io);
      return kind === 'while' ? status : negateStatus(status);
    }),

  async ArithmeticFor(shell, { initialize, test, update, body }, io) {
    const expander = new WordExpander(shell, io);
    return repeatInexactly(shell, body, io, async (iteration) => {
      await evaluateArithmetic(iteration ? update : initialize, expander);
      return arithmeticStatus(test, expander);
    });
  },
};
