import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../../shared/caller.ts';
import { errorCode } from '../../../shared/errors.ts';
import { statOf } from '../../../shared/files.ts';
import { failureCause, runProcess } from '../../../shared/processes.ts';
import { withTempFolder } from '../../../shared/temp-folder.ts';
import { shellJoin } from '../../../shared/text.ts';
import { findWorktree } from '../find-worktree.ts';
import { explainGitFailure, GitFailure } from './git-failure.ts';
import { type GitSandbox, gitSandboxOf } from './git-sandbox.ts';
import { isPlaceholder } from './placeholders.ts';

/** A third of the time that the client allows a hook. */
const TIMEOUT_SECONDS = 20;

/** The variable can only shorten a limit: with a longer one, the client would give up on the hook and let the call pass. */
function timeLimit(env: Env, seconds = TIMEOUT_SECONDS): number {
  const requested = Number(env.STRUT_GIT_TIMEOUT_SECONDS);
  return requested > 0 ? Math.min(requested, seconds) : seconds;
}

/** Set by an outer git command, as in a git hook, these would point our git at another repository. */
const REPOSITORY_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'];

/** Each of these settings names a program, which may be the project's. */
const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor=false'];
/** strut runs these on a scratch index, for which git would still start the hook `post-index-change`. */
const WRITES_INDEX = ['add', 'read-tree', 'update-index', 'write-tree'];
/** These start no hook, and would report `NO_HOOKS` as the project's own settings. */
const READS_SETTINGS = ['config', 'rev-parse'];

const verbOf = (args: string[]): string => args.find((arg, at) => !arg.startsWith('-') && args[at - 1] !== '-c') ?? '';

interface GitOptions {
  input?: string;
  env?: Env;
  /** Exit codes that mean "no" rather than failure. */
  tolerate?: number[];
  seconds?: number;
}

/** Shared by all git commands of one hook call, so that after one times out the others fail at once. */
export interface GitTimeoutState {
  timeoutError?: GitFailure;
}

/** Runs git in one folder, with the caller's environment. */
export class Git {
  constructor(
    readonly dir: string,
    readonly env: Env,
    private readonly timeoutState: GitTimeoutState = {},
  ) {}

  withDir(dir: string): Git {
    return new Git(dir, this.env, this.timeoutState);
  }

  async bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const { dir, timeoutState } = this;
    const { input, tolerate = [] } = options;
    const seconds = timeLimit(this.env, options.seconds);
    if (timeoutState.timeoutError) throw timeoutState.timeoutError;
    const inherited = { ...this.env };
    for (const name of REPOSITORY_VARIABLES) delete inherited[name];
    // Optional locks are off, so that strut's reads never make the agent's own git command fail on `index.lock`.
    const env = { ...inherited, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', ...options.env };
    const [verb, sandbox] = [verbOf(args), gitSandboxOf(this.env)];
    // It runs the project's hooks, and may write any file that a commit holds.
    if (sandbox && verb === 'switch') return this.#runInside(sandbox, args, seconds);
    const skipsHooks = sandbox ? !READS_SETTINGS.includes(verb) : WRITES_INDEX.includes(verb);
    const result = await runProcess('git', skipsHooks ? [...NO_HOOKS, ...args] : args, {
      cwd: dir,
      env,
      input,
      seconds,
    });
    if (result.exitCode === 0 || tolerate.includes(result.exitCode ?? -1)) return result.stdout;
    if (verb === 'config' && sandbox && (await this.#setDespitePlaceholder(args))) return result.stdout;
    if (result.startError) throw this.#startFailure(result.startError);
    if (result.stopped === 'printed too much') throw explainGitFailure(args[0], dir, 'it printed more than 512 MiB');
    if (!result.stopped) throw explainGitFailure(args[0], dir, failureCause(result));
    timeoutState.timeoutError ??= new GitFailure(
      `git ${args[0]} gave no answer in ${seconds} seconds in ${dir}.`,
      'try once more, then ask the person to find what slows git down, such as a slow disk or `core.fsmonitor`',
    );
    throw timeoutState.timeoutError;
  }

  async #runInside({ run, env }: GitSandbox, args: string[], seconds: number): Promise<Buffer> {
    const output: string[] = [];
    const options = { cwd: this.dir, env, seconds, onOutput: (text: string) => void output.push(text) };
    const { exitCode, cutShort } = await run(shellJoin('git', ...args), options);
    if (exitCode === 0) return Buffer.from(output.join(''));
    throw explainGitFailure(args[0], this.dir, output.join('').trim() || `it ${cutShort ?? `ended with ${exitCode}`}`);
  }

  /**
   * Sets a key of a branch, if the sandbox's placeholder is what keeps git from locking its config. No other git can
   * take that lock either. The file is written in place, because replacing it would lift the sandbox's protection of it.
   */
  async #setDespitePlaceholder([, ...words]: string[]): Promise<boolean> {
    const file = join(findWorktree(this.dir)?.commonDir ?? this.dir, 'config');
    const setsBranchKey =
      words.filter((word) => word !== '--replace-all').length === 2 && words.at(-2)?.startsWith('branch.');
    if (!setsBranchKey || !isPlaceholder(`${file}.lock`)) return false;
    return withTempFolder(async (dir) => {
      const draft = join(dir, 'config');
      copyFileSync(file, draft);
      await this.bytes(['config', '--file', draft, ...words]);
      writeFileSync(file, readFileSync(draft));
      return true;
    });
  }

  #startFailure(error: Error): GitFailure {
    if (!statOf(this.dir)) return new GitFailure(`The folder ${this.dir} is gone.`, 'change to one that exists');
    const problem =
      errorCode(error) === 'ENOENT' ? 'git is not on PATH.' : `git could not start (${errorCode(error)}).`;
    return new GitFailure(problem, 'ask the person to install git, or to start Claude Code from a shell where it runs');
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** Splits the output of a command that was run with `-z`. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
  }
}
