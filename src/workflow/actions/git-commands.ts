// The git commands that the engine runs. The gates are asked about the very same lines.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import { shellJoin } from '../../shared/text.ts';
import { OutputCapture } from '../checks/output-capture.ts';
import { spawnBash } from '../checks/spawn-bash.ts';

export const pushCommand = (remote: string, branch: string): string =>
  shellJoin('git', 'push', '-q', '-u', '--', remote, `refs/heads/${branch}:refs/heads/${branch}`);

/** Why the line failed, if it did, secrets masked. Hooks may take as long as a check, and see the caller's environment. */
export async function tryGitCommand({ root, caller, policy }: Project, line: string): Promise<string | undefined> {
  const env = { ...caller.env, GIT_TERMINAL_PROMPT: '0' };
  const output = new OutputCapture();
  const launch = { cwd: root, env, seconds: policy.checks.timeout_seconds };
  const { exitCode, cutShort } = await withTempFolder((dir) => {
    // A line that names many files is longer than one argument may be.
    writeFileSync(join(dir, 'line'), line);
    return spawnBash(shellJoin('.', join(dir, 'line')), { ...launch, onOutput: (text) => output.add(text) });
  });
  if (exitCode === 0) return undefined;
  const said = await output.tail(env);
  return `${cutShort ?? `exited with ${exitCode}`}${said ? `:\n${said}\n` : '.'}`;
}
