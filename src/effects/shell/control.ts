// Lists, pipes, conditions and loops. Outside a loop every arm counts; inside one, a test of known words decides.
import type * as Bash from 'unbash';
import { isKnown, UNKNOWN } from '../call.ts';
import type { Read } from '../effect.ts';
import { tooDeep } from '../line.ts';
import { patternOf } from '../pattern.ts';
import { inputOf, joined, streamOf } from '../streams.ts';
import { calculate } from './arithmetic.ts';
import { runCommand } from './command.ts';
import { not, testExpression } from './conditions.ts';
import { redirected } from './redirections.ts';
import type { Evaluate, Io, Loop, Shell, Status } from './shell.ts';
import { Words } from './words.ts';

type Node = Bash.PipelineNode | Bash.AndOr | Bash.CompoundList;
type Runner<N> = (shell: Shell, node: N, io: Io) => Promise<Status>;

const MAX_ROUNDS = 2000;
const FLAT = new Set(['Command', 'Pipeline', 'AndOr', 'CompoundList', 'Redirected']);

export const runScript: Evaluate = (shell, script, io) => {
  if (script.errors?.some(({ message }) => message.includes('nesting depth'))) throw tooDeep();
  if (script.errors?.length) shell.line.markOpaque();
  return runList(shell, script, io);
};

function runNode(shell: Shell, node: Node, io: Io): Promise<Status> {
  const work = () => (RUNNERS[node.type] as Runner<Node>)(shell, node, io);
  return FLAT.has(node.type) ? work() : shell.line.nested(work);
}

const runList: Runner<Pick<Bash.Script, 'commands'>> = async (shell, { commands }, io) => {
  let status: Status;
  for (const { command, background } of commands) {
    if (!shell.loop?.jump) status = await runNode(background ? shell.fork() : shell, command, io);
  }
  return status;
};

/** Runs a node that depends on a condition. */
async function runIf(condition: Status, shell: Shell, node: Node, io: Io): Promise<Status> {
  const { loop } = shell;
  if (loop && (condition === false || loop.jump)) return undefined;
  if (loop && !condition) loop.doubts++;
  const status = await runNode(shell, node, io);
  if (loop && !condition) loop.doubts--;
  return status;
}

/** Runs one of several arms, each of which starts in the same folder. The first to leave it has its way. */
async function runArm(condition: Status, start: string | undefined, shell: Shell, node: Node, io: Io) {
  const reached = shell.cwd;
  const printed: Io['stdout'] = [];
  shell.cwd = start;
  const status = await runIf(condition, shell, node, { ...io, stdout: printed });
  if (reached !== start) shell.cwd = reached;
  const isSure = shell.loop && condition !== undefined;
  io.stdout.push(isSure ? joined(printed) : async () => ((await joined(printed)()) === '' ? '' : undefined));
  return status;
}

/** Goes round while `next` says true, and once more if it cannot tell. */
async function repeat(shell: Shell, body: Node, io: Io, next: (round: number) => Promise<Status>): Promise<Status> {
  const [outer, loop]: [Loop | undefined, Loop] = [shell.loop, { doubts: 0 }];
  shell.loop = loop;
  for (let round = 0; loop.jump !== 'break'; round++) {
    loop.jump = undefined;
    const goesOn = await next(round);
    if (goesOn === false) break;
    if (round && (round > MAX_ROUNDS || !shell.line.step())) {
      shell.line.markOpaque();
      break;
    }
    // Later rounds may see other values, so a lone round decides nothing.
    if (!goesOn) shell.loop = undefined;
    await runNode(shell, body, io);
    if (!goesOn) {
      io.stdout.push(streamOf(undefined));
      break;
    }
  }
  shell.loop = outer;
  return undefined;
}

const runFor: Runner<Bash.For | Bash.Select> = async (shell, { name, wordlist, body }, io) => {
  const values = wordlist ? await new Words(shell, io).fields(wordlist) : shell.args;
  return repeat(shell, body, io, async (round) => {
    if (round < values.length) shell.set(name.value, values[round] ?? UNKNOWN);
    return round < values.length;
  });
};

const RUNNERS: { [T in Node['type']]: Runner<Extract<Node, { type: T }>> } = {
  Command: (shell, node, io) => runCommand(shell, node, io, runNode),
  CompoundList: runList,
  BraceGroup: (shell, { body }, io) => runList(shell, body, io),
  Subshell: (shell, { body }, io) => runList(shell.fork(), body, { ...io }),
  Coproc: (shell, { body }) => runNode(shell.fork(), body, { stdin: inputOf(), stdout: [] }),
  Redirected: (shell, { command, redirects }, io) =>
    redirected(shell, redirects, io, (inner) => runNode(shell, command, inner)),
  TestCommand: (shell, { expression }, io) => testExpression(expression, new Words(shell, io)),
  For: runFor,
  Select: runFor,

  async Function(shell, { name, body }) {
    shell.functions.set(name.value, body);
    return undefined;
  },

  async ArithmeticCommand(shell, { expression }, io) {
    const value = await calculate(expression, new Words(shell, io));
    return Number.isNaN(value) ? undefined : value !== 0;
  },

  async Pipeline(shell, { commands, prefixes }, io) {
    let { stdin } = io;
    let reads: Read[] = [];
    let status: Status;
    for (const [at, command] of commands.entries()) {
      const start = shell.line.effects.length;
      const stdout = at === commands.length - 1 ? io.stdout : [];
      status = await runNode(commands.length > 1 ? shell.fork() : shell, command, { ...io, stdin, stdout });
      const added = shell.line.readsSince(start);
      if (added.length) reads = reads.concat(added);
      stdin = { text: joined(stdout), reads };
    }
    return prefixes.filter(({ type }) => type === 'Negation').length % 2 ? not(status) : status;
  },

  async AndOr(shell, { commands, operators }, io) {
    let status: Status = true;
    let start = shell.cwd;
    for (const [at, command] of commands.entries()) {
      if (operators[at - 1] === '||') {
        const next = await runArm(not(status), start, shell, command, io);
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
    let isReached: Status = true;
    let start = shell.cwd;
    for (const [at, { clause, then }] of [node, ...node.elif].entries()) {
      const holds = await runIf(isReached, shell, clause, io);
      if (!at) start = shell.cwd;
      await runArm(holds !== false && isReached && holds, start, shell, then, io);
      if (isReached !== false && holds !== false) isReached = not(holds);
    }
    if (node.else) await runArm(isReached, start, shell, node.else, io);
    return undefined;
  },

  async Case(shell, { word, items }, io) {
    const words = new Words(shell, io);
    const [subject, start] = [await words.text(word), shell.cwd];
    let [isSettled, fallsIn] = [false, false];
    let isSure = isKnown(subject);
    for (const { pattern, body, terminator } of items) {
      let matches: boolean = fallsIn;
      for (const choice of pattern) {
        const text = await words.pattern(choice);
        const matcher = isKnown(text) ? patternOf(text) : undefined;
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
      return kind === 'while' ? status : not(status);
    }),

  async ArithmeticFor(shell, { initialize, test, update, body }, io) {
    const words = new Words(shell, io);
    return repeat(shell, body, io, async (round) => {
      await calculate(round ? update : initialize, words);
      const value = await calculate(test, words);
      return Number.isNaN(value) ? undefined : value !== 0;
    });
  },
};
