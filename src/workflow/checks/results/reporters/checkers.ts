// Decides what a focused run does with a linter or type checker that the test command starts.
import { ChildProcess } from 'node:child_process';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { env } from 'node:process';
import { isWithin, resolveRealPath, statOf } from '../../../../shared/files.ts';
import { CHECKERS, CHECKING_SUBCOMMANDS, INSIDE_TEST, LAUNCHERS, NODE_CHECKERS } from '../checker-names.ts';
import { exitWithZero, focus } from './focus.ts';
import { flagsToEmitAnyway, onlyChecksTypes } from './tsc.ts';

const TEST_SCRIPT = /(^|\/)(tests?|specs?|__tests__)\/|[._-](test|spec)\.\w+$|^tests?([._-][^/]*)?$/;
const INSTALLED = /(^|\/)(node_modules|\.?venv|vendor|\.yarn)\//;
const COMPILERS = ['tsc', 'vue-tsc', 'tsgo'];

/** With these, the command wants what the checker prints. */
const PRINTS = /^(-|--stdin.*|--version|--print-config|--showConfig|--listFilesOnly|--init)$/;
/** Without one of these flags, a formatter prints the formatted code. */
const FORMATTER_FLAGS: Record<string, RegExp> = {
  prettier: /^(--(check|list-different|write)|-[clw]+)$/,
  gofmt: /^-[ldw]$/,
};
/** Options of a launcher whose value must not be taken for the program that it starts. */
const TAKES_VALUE =
  /^(--(with(-\w+)?|from|group|only-group|extra|package|project|directory|python|env-file)|-[pCWX]|-modfile)$/;

function isOwnFile(path: string): boolean {
  const [root = '', real] = [focus?.root, resolveRealPath(path)];
  return isWithin(root, real) && !INSTALLED.test(relative(root, real)) && statOf(real) !== undefined;
}

/** Whether the project is itself the checker `name`. An installed launcher script may lead back to its code. */
function isOwnProgram(name: string, path?: string): boolean {
  const sources = [`${name}.py`, `${name}/__init__.py`, `src/${name}/__init__.py`, `cmd/${name}`, `exe/${name}`];
  const linkedPackage = path && NODE_CHECKERS[name] && join(dirname(path), '..', NODE_CHECKERS[name], 'package.json');
  const candidates = [path, linkedPackage, ...sources.flatMap((it) => [join(focus?.root ?? '', it), resolve(it)])];
  return candidates.some((it) => it && isOwnFile(it));
}

/** `skip` if the call only checks, the flags to add if it compiles, and otherwise undefined. `path` is the program's. */
export function planFor(name: string, args: string[], path?: string): 'skip' | string[] | undefined {
  if (env[INSIDE_TEST] || isOwnProgram(name, path)) return undefined;
  if (CHECKERS.includes(name)) {
    const needed = FORMATTER_FLAGS[name];
    if (args.some((arg) => PRINTS.test(arg)) || (needed && !args.some((arg) => needed.test(arg)))) return undefined;
    return !COMPILERS.includes(name) || onlyChecksTypes(args) ? 'skip' : flagsToEmitAnyway(name, path ?? '', args);
  }
  const isOperand = (arg: string, at: number) =>
    !/^([-+]|(run|exec|tool)$)/.test(arg) && !TAKES_VALUE.test(args[at - 1] ?? '');
  const at = args.findIndex(isOperand);
  const operand = args[at] ?? '';
  if (CHECKING_SUBCOMMANDS[name]?.includes(operand)) return 'skip';
  const isScript = /^\.{0,2}\//.test(operand) || (name.startsWith('python') && args[at - 1] !== '-m');
  if (!operand || !LAUNCHERS.includes(name) || isScript) return undefined;
  // `go run` takes a package's path and version.
  return planFor(basename(operand).replace(/(@|==).*/, ''), args.slice(at + 1)) === 'skip' ? 'skip' : undefined;
}

/** c8 and nyc run a command and then report on its coverage. This ends them with the command, and with its exit code. */
function skipCoverageReport(args: string[]): void {
  if (args[0] === 'report' || args[0] === 'check-coverage') process.exit(0);
  const prototype = ChildProcess.prototype as ChildProcess & { spawn(options: unknown): unknown };
  const { spawn } = prototype;
  prototype.spawn = function (options) {
    const result = spawn.call(this, options);
    // The command is the first child without pipes. The next is a watchdog.
    if (this.stdout || this.stderr) return result;
    prototype.spawn = spawn;
    this.once('exit', (code) => process.exit(code ?? 1));
    return result;
  };
}

/** Applies the plan to this Node process, whose main script has the real path `main`. */
export function focusNodeProgram(main: string): void {
  const args = process.argv.slice(2);
  if (isOwnFile(main) && TEST_SCRIPT.test(relative(focus?.root ?? '', main))) env[INSIDE_TEST] = '1';
  const [, installed, script = ''] = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)/.exec(main) ?? [];
  if (!env[INSIDE_TEST] && /^bin\/(c8|nyc)\.js$/.test(script)) skipCoverageReport(args);
  const name = Object.keys(NODE_CHECKERS).find((it) => NODE_CHECKERS[it] === installed);
  const plan = name && !script.includes('tsserver') && planFor(name, args, main);
  if (!plan) return;
  if (plan === 'skip') process.exit(0);
  process.argv.push(...plan);
  // TypeScript 7 would replace this process with its native compiler, whose exit code could not be changed.
  Object.assign(process, { execve: undefined });
  exitWithZero();
}
