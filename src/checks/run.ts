import { join } from 'node:path';
import { inTemporaryFolder } from '../base/temporary.ts';
import type { Project } from '../project/project.ts';
import { maskSecrets } from '../secrets/mask.ts';
import type { CheckCommand } from './commands.ts';
import type { IsolatedCopy } from './copy/isolated-copy.ts';
import { checkEnvironment } from './environment.ts';
import type { CommandRun } from './evidence.ts';
import { failedTests } from './old-failures.ts';
import { Output } from './output.ts';
import type { TestReport } from './results/test-result.ts';
import { type Ending, type Launch, runLine } from './run-line.ts';

export type Watching = Pick<Launch, 'signal' | 'onOutput'>;

export interface RunOptions extends Watching {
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
  launch: Launch,
): Promise<Ending & TestReport> {
  const { ResultCollector } = await import('./results/collector.ts');
  return inTemporaryFolder(async (dir) => {
    const collector = new ResultCollector(dir, { command, ...roots, cwd: launch.cwd, env: launch.env });
    const ending = await runLine(command, {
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

export async function runCommand(
  { workspace, policy, root: projectRoot }: Project,
  { command, folder, probe }: Pick<CheckCommand, 'command' | 'folder' | 'probe'>,
  { signal, onOutput, copy, readsTests, seconds = policy.checks.timeout_seconds }: RunOptions,
): Promise<CommandRun & TestReport> {
  const root = copy?.root ?? projectRoot;
  const env = checkEnvironment(copy?.env ?? workspace.caller.env, root, folder);
  const launch = { cwd: join(root, folder), env, seconds, signal };
  const shown = await maskSecrets(command);
  const output = new Output();
  const started = Date.now();
  onOutput?.(`$ ${shown}${folder === '.' ? '' : `  (in ${folder})`}\n`);
  const watched: Launch = {
    ...launch,
    onOutput(text) {
      output.add(text);
      onOutput?.(text);
    },
  };
  const { exitCode, cutShort, ...report } = await (readsTests
    ? runReadingTests(command, { root, projectRoot }, watched)
    : runLine(command, watched));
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
    (probe !== undefined && (await runLine(probe, launch)).exitCode !== 0);
  if (isMissing) return { ...run, outcome: 'cannot-run', cause: 'needs a tool that is not installed' };
  return { ...run, outcome: 'failed', cause: `exited with ${exitCode}`, failures: output.failures };
}

/** Runs them all, so that one report shows every folder's result. */
export async function runCommands(
  project: Project,
  commands: CheckCommand[],
  options: RunOptions,
): Promise<CommandRun[]> {
  const runs: CommandRun[] = [];
  for (const command of commands) runs.push(await runCommand(project, command, options));
  return runs;
}
