import type { Caller } from '../shared/caller.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import { failureCause, runProcess } from '../shared/processes.ts';
import { programPath } from '../shared/runtime.ts';

const TIMEOUT_SECONDS = 45;

/** Runs strut's command line as if from the person's terminal. The arguments go through no shell. */
export async function runCliAsHuman(args: string[], { cwd, env }: Caller): Promise<{ done: boolean; output: string }> {
  const humanEnv = { ...env, [CLIENT_ENV.isAgent]: undefined, FORCE_COLOR: undefined };
  const options = { cwd, env: humanEnv, seconds: TIMEOUT_SECONDS };
  const result = await runProcess(process.execPath, [programPath('strut'), ...args], options);
  const done = result.exitCode === 0;
  return { done, output: `${result.stdout}${result.stderr}`.trim() || (done ? '' : failureCause(result)) };
}
