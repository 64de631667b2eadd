import { withGitSandbox } from '../../project/repo/git/git-sandbox.ts';
import type { Caller, Env, RunBash } from '../../shared/caller.ts';

interface SandboxAccess {
  /** A folder outside the project that the sandbox can write. */
  tmpDir: string;
  /** Runs a line in the sandbox. */
  run: RunBash;
  /** The environment that the project's code starts from, if not the caller's. */
  env?: Env;
}

/** The caller for a process outside the client's sandbox, which may start the project's code only inside it. */
export function sandboxedCaller(caller: Caller, { tmpDir, run, env = caller.env }: SandboxAccess): Caller {
  const sandbox = { tmpDir, env: { ...env, TMPDIR: tmpDir } };
  return { ...caller, env: withGitSandbox(caller.env, { run, env: sandbox.env }), runProjectCode: run, sandbox };
}
