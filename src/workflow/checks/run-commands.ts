import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { type BashExit, type BashOptions, type Env, projectCodeEnv } from '../../shared/caller.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import type { CommandRun } from './check-run-store.ts';
import { envForCheck } from './environment.ts';
import type { CheckCommand } from './find-commands.ts';
import { OutputCapture } from './output-capture.ts';
import { failedTests } from './preexisting-failures.ts';
import type { TestReport } from './results/test-result.ts';
import { runProjectCode } from './spawn-bash.ts';

export type ProgressOptions = Pick<BashOptions, 'signal' | 'onOutput'>;

/** A runnable copy of a project, which loads its own code and cannot change the original. */
export interface IsolatedCopy {
  root: string;
  /** The caller's environment, with every path into the original changed to point into the copy. */
  env: Env;
}

export interface CheckCommandOptions extends ProgressOptions {
  /** Run in this copy instead of the project. */
  copy?: IsolatedCopy;
  /** Also collect the result of each test. */
  readsTests?: boolean;
  /**
   * Runs only the tests, and all of them even after a failure: linters and type checkers are skipped, and a known runner
   * exits with 0. With `files`, from the project root, a runner that is able to skips all other test files.
   */
  focus?: { files?: readonly string[] };
  seconds?: number;
}

/** The exit codes of a shell that could not find or start a program. */
const NOT_STARTED_CODES = [126, 127];
/** The shell's message for the same, as some package managers replace that exit code with 1. */
const COMMAND_NOT_FOUND = /^(\S*\/)?(ba|da)?sh: (line )?(\d+: )?\S+: (command )?not found$/m;

/** Runs one command in the environment for checks, and classifies how it ended. */
export async function runCheckCommand(
  { caller, policy, root: projectRoot }: Project,
  { command, folder, probe }: Pick<CheckCommand, 'command' | 'folder' | 'probe'>,
  { signal, onOutput, copy, readsTests, focus, seconds = policy.checks.timeout_seconds }: CheckCommandOptions,
): Promise<CommandRun> {
  const root = copy?.root ?? projectRoot;
  const env = envForCheck(copy?.env ?? projectCodeEnv(caller), root, folder);
  const launch = { cwd: join(root, folder), env, seconds, signal };
  const maskedCommand = await maskSecrets(command);
  const output = new OutputCapture();
  const started = Date.now();
  onOutput?.(`$ ${maskedCommand}${folder === '.' ? '' : `  (in ${folder})`}\n`);
  const spawn = (runEnv: Env, collect?: (text: string) => void) =>
    runProjectCode(caller, command, {
      ...launch,
      env: runEnv,
      onOutput(text) {
        collect?.(text);
        output.add(text);
        onOutput?.(text);
      },
    });
  const collector = readsTests || focus ? await import('./results/collector.ts') : undefined;
  const testCommand = { ...launch, command, root, projectRoot, focus, tmpDir: caller.sandbox?.tmpDir };
  const ended = collector?.runCollectingResults(testCommand, spawn) ?? spawn(env);
  const { exitCode, cutShort, ...report }: BashExit & TestReport = await ended;
  output.add('\n');
  const tail = await output.tail(env);
  const run = { command: maskedCommand, folder, exitCode, milliseconds: Date.now() - started, tail, ...report };
  if (cutShort) return { ...run, outcome: 'cannot-run', cause: cutShort };
  // A script such as `vitest | tee log` or `vitest || true` loses the runner's own exit code.
  if (exitCode === 0 && failedTests(report).length)
    return { ...run, outcome: 'failed', cause: focus ? 'had a failing test' : 'hid a failing test behind exit code 0' };
  if (exitCode === 0) return { ...run, outcome: 'passed' };
  const isToolMissing =
    NOT_STARTED_CODES.includes(exitCode as number) ||
    COMMAND_NOT_FOUND.test(tail.split('\n').slice(-4).join('\n')) ||
    (probe !== undefined && (await runProjectCode(caller, probe, launch)).exitCode !== 0);
  if (isToolMissing) return { ...run, outcome: 'cannot-run', cause: 'needs a tool that is not installed' };
  return { ...run, outcome: 'failed', cause: `exited with ${exitCode}`, failures: output.failureHashes };
}

/** Runs every command, even after a failure, so that one report shows each folder's result. */
export async function runCheckCommands(
  project: Project,
  commands: CheckCommand[],
  options: CheckCommandOptions,
): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  for (const command of commands) runs.push(await runCheckCommand(project, command, options));
  return runs;
}
