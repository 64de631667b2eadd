// Lists, pipes, conditions and loops. Outside a loop every arm counts; inside one, a test of known words decides.
import type * as Bash from 'unbash';
import { nestingLimitError } from '../command-analysis.ts';
import type { ReadEffect } from '../effect.ts';
import { concatLazyText, lazyTextOf, stdinOf } from '../lazy-text.ts';
import { isKnown, UNKNOWN } from '../program-call.ts';
import { patternToRegExp } from '../shell-pattern.ts';
import { evaluateArithmetic } from './arithmetic.ts';
import { evaluateTestExpression, negateStatus } from './conditions.ts';
import { withRedirections } from './redirections.ts';
import type { LoopState, ScriptEvaluator, Shell, ShellIo, ShellStatus } from './shell.ts';
import { runSimpleCommand } from './simple-command.ts';
import { WordExpander } from './word-expander.ts';

type Node = Bash.PipelineNode | Bash.AndOr | Bash.CompoundList;
type Runner<N> = (shell: Shell, node: N, io: ShellIo) => Promise<ShellStatus>;

const MAX_ROUNDS = 2000;
const FLAT = new Set(['Command', 'Pipeline', 'AndOr', 'CompoundList', 'Redirected']);

export const runParsedScript: ScriptEvaluator = (shell, script, io) => {
  if (script.errors?.some(({ message }) => message.includes('nesting depth'))) throw nestingLimitError();
  if (script.errors?.length) shell.analysis.markOpaque();
  return runList(shell, script, io);
};

function runNode(shell: Shell, node: Node, io: ShellIo): Promise<ShellStatus> {
  const work = () => (RUNNERS[node.type] as Runner<Node>)(shell, node, io);
  return FLAT.has(node.type) ? work() : shell.analysis.nested(work);
}

const runList: Runner<Pick<Bash.Script, 'commands'>> = async (shell, { commands }, io) => {
  let status: ShellStatus;
  for (const { command, background } of commands) {
    if (!shell.loop?.jump) status = await runNode(background ? shell.fork() : shell, command, io);
  }
  return status;
};

/** Runs a node that depends on a condition. */
async function runIf(condition: ShellStatus, shell: Shell, node: Node, io: ShellIo): Promise<ShellStatus> {
  const { loop } = shell;
  if (loop && (condition === false || loop.jump)) return undefined;
  if (loop && !condition) loop.doubts++;
  const status = await runNode(shell, node, io);
  if (loop && !condition) loop.doubts--;
  return status;
}

/** Runs one of several arms, each of which starts in the same folder. The first to leave it has its way. */
async function runArm(condition: ShellStatus, start: string | undefined, shell: Shell, node: Node, io: ShellIo) {
  const reached = shell.cwd;
  const printed: ShellIo['stdout'] = [];
  shell.cwd = start;
  const status = await runIf(condition, shell, node, { ...io, stdout: printed });
  if (reached !== start) shell.cwd = reached;
  const isSure = shell.loop && condition !== undefined;
  io.stdout.push(
    isSure ? concatLazyText(printed) : async () => ((await concatLazyText(printed)()) === '' ? '' : undefined),
  );
  return status;
}

/** Goes round while `next` says true, and once more if it cannot tell. */
async function repeat(
  shell: Shell,
  body: Node,
  io: ShellIo,
  next: (round: number) => Promise<ShellStatus>,
): Promise<ShellStatus> {
  const [outer, loop]: [LoopState | undefined, LoopState] = [shell.loop, { doubts: 0 }];
  shell.loop = loop;
  for (let round = 0; loop.jump !== 'break'; round++) {
    loop.jump = undefined;
    const goesOn = await next(round);
    if (goesOn === false) break;
    if (round && (round > MAX_ROUNDS || !shell.analysis.spendStep())) {
      shell.analysis.markOpaque();
      break;
    }
    // Later rounds may see other values, so a lone round decides nothing.
    if (!goesOn) shell.loop = undefined;
    await runNode(shell, body, io);
    if (!goesOn) {
      io.stdout.push(lazyTextOf(undefined));
      break;
    }
  }
  shell.loop = outer;
  return undefined;
}

const runFor: Runner<Bash.For | Bash.Select> = async (shell, { name, wordlist, body }, io) => {
  const values = wordlist ? await new WordExpander(shell, io).expandToFields(wordlist) : shell.args;
  return repeat(shell, body, io, async (round) => {
    if (round < values.length) shell.set(name.value, values[round] ?? UNKNOWN);
    return round < values.length;
  });
};

const RUNNERS: { [T in Node['type']]: Runner<Extract<Node, { type: T }>> } = {
  Command: (shell, node, io) => runSimpleCommand(shell, node, io, runNode),
  CompoundList: runList,
  BraceGroup: (shell, { body }, io) => runList(shell, body, io),
  Subshell: (shell, { body }, io) => runList(shell.fork(), body, { ...io }),
  Coproc: (shell, { body }) => runNode(shell.fork(), body, { stdin: stdinOf(), stdout: [] }),
  Redirected: (shell, { command, redirects }, io) =>
    withRedirections(shell, redirects, io, (inner) => runNode(shell, command, inner)),
  TestCommand: (shell, { expression }, io) => evaluateTestExpression(expression, new WordExpander(shell, io)),
  For: runFor,
  Select: runFor,

  async Function(shell, { name, body }) {
    shell.functions.set(name.value, body);
    return undefined;
  },

  async ArithmeticCommand(shell, { expression }, io) {
    const value = await evaluateArithmetic(expression, new WordExpander(shell, io));
    return Number.isNaN(value) ? undefined : value !== 0;
  },

  async Pipeline(shell, { commands, prefixes }, io) {
    let { stdin } = io;
    let reads: ReadEffect[] = [];
    let status: ShellStatus;
    for (const [at, command] of commands.entries()) {
      const start = shell.analysis.effects.length;
      const stdout = at === commands.length - 1 ? io.stdout : [];
      status = await runNode(commands.length > 1 ? shell.fork() : shell, command, { ...io, stdin, stdout });
      const added = shell.analysis.readsSince(start);
      if (added.length) reads = reads.concat(added);
      stdin = { text: concatLazyText(stdout), reads };
    }
    return prefixes.filter(({ type }) => type === 'Negation').length % 2 ? negateStatus(status) : status;
  },

  async AndOr(shell, { commands, operators }, io) {
    let status: ShellStatus = true;
    let start = shell.cwd;
    for (const [at, command] of commands.entries()) {
      if (operators[at - 1] === '||') {
        const next = await runArm(negateStatus(status), start, shell, command, io);
        status = status === false ? next : status || next || undefined;
      } else {
        start = shell.cwd;
        const next = await runIf(status, shell, command, io);
        status = status === undefined ? (next === false ? false : undefined) : status && next;
      }
    }
    return status;
  },

  async If(shell, node, io) {
    let isReached: ShellStatus = true;
    let start = shell.cwd;
    for (const [at, { clause, then }] of [node, ...node.elif].entries()) {
      const holds = await runIf(isReached, shell, clause, io);
      if (!at) start = shell.cwd;
      await runArm(holds !== false && isReached && holds, start, shell, then, io);
      if (isReached !== false && holds !== false) isReached = negateStatus(holds);
    }
    if (node.else) await runArm(isReached, start, shell, node.else, io);
    return undefined;
  },

  async Case(shell, { word, items }, io) {
    const words = new WordExpander(shell, io);
    const [subject, start] = [await words.expandToText(word), shell.cwd];
    let [isSettled, fallsIn] = [false, false];
    let isSure = isKnown(subject);
    for (const { pattern, body, terminator } of items) {
      let matches: boolean = fallsIn;
      for (const choice of pattern) {
        const text = await words.expandToPattern(choice);
        const matcher = isKnown(text) ? patternToRegExp(text) : undefined;
        isSure &&= Boolean(matcher);
        matches ||= !isSettled && Boolean(matcher?.test(subject));
      }
      await runArm(isSure ? matches : undefined, start, shell, body, io);
      fallsIn = matches && terminator === ';&';
      isSettled ||= matches && terminator !== ';;&';
    }
    return undefined;
  },

  While: (shell, { kind, clause, body }, io) =>
    repeat(shell, body, io, async () => {
      const status = await runList(shell, clause, io);
      return kind === 'while' ? status : negateStatus(status);
    }),

  async ArithmeticFor(shell, { initialize, test, update, body }, io) {
    const words = new WordExpander(shell, io);
    return repeat(shell, body, io, async (round) => {
      await evaluateArithmetic(round ? update : initialize, words);
      const value = await evaluateArithmetic(test, words);
      return Number.isNaN(value) ? undefined : value !== 0;
    });
  },
};
