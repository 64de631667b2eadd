// The git commands that the engine runs. The gates are asked about the very same lines.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inTemporaryFolder } from '../base/temporary.ts';
import { commandLine } from '../base/text.ts';
import { Output } from '../checks/output.ts';
import { runLine } from '../checks/run-line.ts';
import type { Project } from '../project/project.ts';

export const pushLine = (remote: string, branch: string): string =>
  commandLine('git', 'push', '-q', '-u', '--', remote, `refs/heads/${branch}:refs/heads/${branch}`);

/** Why the line failed, if it did, secrets masked. Hooks may take as long as a check, and see the caller's environment. */
export async function failureOf({ root, workspace, policy }: Project, line: string): Promise<string | undefined> {
  const env = { ...workspace.caller.env, GIT_TERMINAL_PROMPT: '0' };
  const output = new Output();
  const launch = { cwd: root, env, seconds: policy.checks.timeout_seconds };
  const { exitCode, cutShort } = await inTemporaryFolder((dir) => {
    // A line that names many files is longer than one argument may be.
    writeFileSync(join(dir, 'line'), line);
    return runLine(commandLine('.', join(dir, 'line')), { ...launch, onOutput: (text) => output.add(text) });
  });
  if (exitCode === 0) return undefined;
  const said = await output.tail(env);
  return `${cutShort ?? `exited with ${exitCode}`}${said ? `:\n${said}\n` : '.'}`;
}
