// The git commands that actions run. They are shell lines, so that the gates can check exactly what will run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../project/project.ts';
import type { Checkout } from '../../project/repo/checkout.ts';
import { projectCodeEnv } from '../../shared/caller.ts';
import { withTempFolder } from '../../shared/temp-folder.ts';
import { shellJoin } from '../../shared/text.ts';
import { OutputCapture } from '../checks/output-capture.ts';
import { runProjectCode } from '../checks/spawn-bash.ts';

export const pushCommand = (remote: string, branch: string): string =>
  shellJoin('git', 'push', '-q', '-u', '--', remote, `refs/heads/${branch}:refs/heads/${branch}`);

/** In the sandbox `git push -u` pushes, but cannot write the config. */
async function trackIfPushed(checkout: Checkout, line: string): Promise<void> {
  const { name, remote } = await checkout.branch();
  if (!name || !remote || line !== pushCommand(remote, name)) return;
  await checkout.worktree.git.text(['config', `branch.${name}.remote`, remote]);
  await checkout.worktree.git.text(['config', '--replace-all', `branch.${name}.merge`, `refs/heads/${name}`]);
}

/** Runs a line and resolves to why it failed, with secrets masked. It gets a check's time limit, for git's hooks. */
export async function tryGitCommand(project: Project, line: string): Promise<string | undefined> {
  const { root, caller, policy } = project;
  const env = { ...projectCodeEnv(caller), GIT_TERMINAL_PROMPT: '0' };
  const output = new OutputCapture();
  const options = { cwd: root, env, seconds: policy.checks.timeout_seconds };
  const { exitCode, cutShort } = await withTempFolder((dir) => {
    // A line that names many files can exceed the limit on one argument, so bash reads it from a file.
    writeFileSync(join(dir, 'line'), line);
    return runProjectCode(caller, shellJoin('.', join(dir, 'line')), {
      ...options,
      onOutput: (text) => output.add(text),
    });
  }, caller.sandbox?.tmpDir);
  if (exitCode === 0 && caller.sandbox) await trackIfPushed(project.requireCheckout(), line);
  if (exitCode === 0) return undefined;
  const tail = await output.tail(env);
  return `${cutShort ?? `exited with ${exitCode}`}${tail ? `:\n${tail}\n` : '.'}`;
}
