// Which commands of a shell line must have succeeded, if the line as a whole did.

import { type Command, type Pipeline, parse, type Statement } from 'unbash';

export interface LineCommand {
  /** The program and its arguments, without quotes. */
  words: string[];
  /** The variables that are set for it alone. */
  variables: string[];
  /** Why the line's success says nothing of it. It follows "did not count, because". */
  doubt?: string;
}

/** After one of these, the shell may skip a later command, or run something else under its name. */
const CHANGES_SHELL = /^(alias|builtin|command|declare|eval|exec|exit|export|hash|return|set|source|trap|typeset|\.)$/;
const SAFE_SETUP =
  /^(set( -[eux]+| -[eux]*o pipefail)+|(source|\.) \S*\/(activate|nvm\.sh|env)|export( (CI|NO_COLOR|FORCE_COLOR)=\S*)+)$/;

const UNCLEAR = 'the line is not a plain run';

function readCommand({ name, args, prefix }: Command): LineCommand {
  return {
    words: (name ? [name, ...args] : []).map((word) => (word.type === 'Word' ? word.value : word.text)),
    variables: prefix.flatMap((part) => (part.type === 'Assignment' ? part.name : [])),
  };
}

function readPipeline({ commands, prefixes }: Pipeline, hasPipefail: boolean): LineCommand[] {
  const isNegated = prefixes.some(({ type }) => type !== 'Time');
  return commands.flatMap((node, index) => {
    const next = commands[index + 1];
    const reader = next?.type === 'Command' ? ` into \`${next.name?.value}\`` : '';
    const piped = `the pipe${reader} hid its exit code (\`set -o pipefail;\` in front would keep it)`;
    const doubt = isNegated ? UNCLEAR : next && !hasPipefail ? piped : undefined;
    return readNode(node, hasPipefail).map((command) => ({ ...command, doubt: command.doubt ?? doubt }));
  });
}

function readNode(node: Statement['command'], hasPipefail: boolean): LineCommand[] {
  if (node.type === 'Command') return [readCommand(node)];
  if (node.type === 'Pipeline') return readPipeline(node, hasPipefail);
  if (node.type === 'Redirected') return readNode(node.command, hasPipefail);
  if (node.type === 'Subshell') return readStatements(node.body.commands, hasPipefail);
  if (node.type !== 'AndOr') return [{ words: [], variables: [] }];
  const found: LineCommand[] = [];
  for (const [index, part] of node.commands.entries()) {
    // In `cd web || exit; …` and `a || b && c`, only what follows the last `||` and its right side is sure to succeed.
    const doubt = index <= node.operators.lastIndexOf('||') + 1 && node.operators.includes('||');
    const commands = readNode(part, hasPipefail || found.some(setsPipefail));
    found.push(...commands.map((it) => (doubt ? { ...it, doubt: '`||` hid its exit code' } : it)));
  }
  return found;
}

const setsPipefail = ({ words }: LineCommand) => /^set .*-\w*o pipefail/.test(words.join(' '));

function readStatements(statements: readonly Statement[], hasPipefail: boolean): LineCommand[] {
  const found: LineCommand[] = [];
  for (const [index, { command, background }] of statements.entries()) {
    const followed = index < statements.length - 1 ? 'the command after it hid its exit code' : undefined;
    const doubt = background ? 'it ran in the background' : followed;
    const commands = readNode(command, hasPipefail || found.some(setsPipefail));
    found.push(...commands.map((it) => ({ ...it, doubt: it.doubt ?? doubt })));
  }
  return found;
}

/** The line's commands in order. A loop, a function or a bare assignment is one command with no words. */
export function readCommandLine(line: string): LineCommand[] {
  const { commands, errors } = parse(line);
  const found = errors?.length ? [] : readStatements(commands, false);
  const changesShell = found.findIndex(
    ({ words }) => !words[0] || (CHANGES_SHELL.test(words[0]) && !SAFE_SETUP.test(words.join(' '))),
  );
  return found.map((it, index) => (changesShell >= 0 && index > changesShell ? { ...it, doubt: UNCLEAR } : it));
}
