import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import type { Env } from '../../shared/caller.ts';
import { maskSecrets } from '../../shared/secrets/mask.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import type { CommandRun } from './check-run-store.ts';
import { envForCheck } from './environment.ts';
import type { CheckCommand } from './find-commands.ts';
import { OutputCapture } from './output-capture.ts';
import { failedTests } from './preexisting-failures.ts';
import type { TestReport } from './results/test-result.ts';
import { type BashExit, type BashOptions, spawnBash } from './spawn-bash.ts';

export type ProgressOptions = Pick<BashOptions, 'signal' | 'onOutput'>;

/** A runnable copy of a project, which loads its own code and cannot change the original. */
export interface IsolatedCopy {
  root: string;
  /** The caller's environment, with every path into the original changed to point into the copy. */
  env: Env;
}

export interface CheckCommandOptions extends ProgressOptions {
  /** Run there, and not in the project itself. */
  copy?: IsolatedCopy;
  /** Also read each test's own result. */
  readsTests?: boolean;
  seconds?: number;
}

/** How a shell says that it found no program, or could not start one. */
const NOT_STARTED = [126, 127];
/** Some package managers turn that status into 1. */
const SHELL_FOUND_NONE = /^(\S*\/)?(ba|da)?sh: (line )?(\d+: )?\S+: (command )?not found$/m;

async function runReadingTests(
  command: string,
  roots: { root: string; projectRoot: string },
  launch: BashOptions,
): Promise<BashExit & TestReport> {
  const { ResultCollector } = await import('./results/collector.ts');
  return withTempFolder(async (dir) => {
    const collector = new ResultCollector(dir, { command, ...roots, cwd: launch.cwd, env: launch.env });
    const ending = await spawnBash(command, {
      ...launch,
      env: collector.env,
      onOutput(text) {
        collector.addOutput(text);
        launch.onOutput?.(text);
      },
    });
    return { ...ending, ...(await collector.read(ending.exitCode === 0)) };
  });
}

export async function runCheckCommand(
  { caller, policy, root: projectRoot }: Project,
  { command, folder, probe }: Pick<CheckCommand, 'command' | 'folder' | 'probe'>,
  { signal, onOutput, copy, readsTests, seconds = policy.checks.timeout_seconds }: CheckCommandOptions,
): Promise<CommandRun & TestReport> {
  const root = copy?.root ?? projectRoot;
  const env = envForCheck(copy?.env ?? caller.env, root, folder);
  const launch = { cwd: join(root, folder), env, seconds, signal };
  const shown = await maskSecrets(command);
  const output = new OutputCapture();
  const started = Date.now();
  onOutput?.(`$ ${shown}${folder === '.' ? '' : `  (in ${folder})`}\n`);
  const watched: BashOptions = {
    ...launch,
    onOutput(text) {
      output.add(text);
      onOutput?.(text);
    },
  };
  const { exitCode, cutShort, ...report } = await (readsTests
    ? runReadingTests(command, { root, projectRoot }, watched)
    : spawnBash(command, watched));
  output.add('\n');
  const tail = await output.tail(env);
  const run = { command: shown, folder, exitCode, milliseconds: Date.now() - started, tail, ...report };
  if (cutShort) return { ...run, outcome: 'cannot-run', cause: cutShort };
  // A script such as `vitest | tee log` or `vitest || true` loses the runner's own exit code.
  if (exitCode === 0 && failedTests(report as TestReport).length)
    return { ...run, outcome: 'failed', cause: 'hid a failing test behind exit code 0' };
  if (exitCode === 0) return { ...run, outcome: 'passed' };
  const isMissing =
    NOT_STARTED.includes(exitCode as number) ||
    SHELL_FOUND_NONE.test(tail.split('\n').slice(-4).join('\n')) ||
    (probe !== undefined && (await spawnBash(probe, launch)).exitCode !== 0);
  if (isMissing) return { ...run, outcome: 'cannot-run', cause: 'needs a tool that is not installed' };
  return { ...run, outcome: 'failed', cause: `exited with ${exitCode}`, failures: output.failureHashes };
}

/** Runs them all, so that one report shows every folder's result. */
export async function runCheckCommands(
  project: Project,
  commands: CheckCommand[],
  options: CheckCommandOptions,
): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  for (const command of commands) runs.push(await runCheckCommand(project, command, options));
  return runs;
}
