// The client's sandbox, as git needs to know it in a process outside.
import type { Env, RunBash } from '../../../shared/caller.ts';

export interface GitSandbox {
  run: RunBash;
  /** The environment inside. */
  env: Env;
}

/**
 * Every `Git` is made from a copy of the caller's environment, so the sandbox travels with that and none can miss it.
 * A symbol survives the copy, but no child process gets it and no real environment can set it.
 */
const SANDBOX = Symbol('sandbox');

export const withGitSandbox = (env: Env, sandbox: GitSandbox): Env => ({ ...env, [SANDBOX]: sandbox });

export const gitSandboxOf = (env: Env & { [SANDBOX]?: GitSandbox }): GitSandbox | undefined => env[SANDBOX];
