import { spawn } from 'node:child_process';
import type { Env } from '../../../shared/caller.ts';
import { errorCode } from '../../../shared/errors.ts';
import { decodeUtf8, statOf } from '../../../shared/files.ts';
import { signalProcessGroup } from '../../../shared/processes.ts';
import { explainGitFailure, GitFailure } from './git-failure.ts';

/** A third of what the client gives a hook. */
const TIMEOUT_SECONDS = 20;
/** Time for git to remove its lock files. */
const GRACE_MS = 1000;
const MAX_OUTPUT_BYTES = 1 << 29;

/** Left by an outer git command, these would point ours at another repository. */
const LOCATORS = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'];

interface GitOptions {
  input?: string;
  env?: Env;
  /** Exit codes that mean "no" rather than failure. */
  tolerate?: number[];
  seconds?: number;
}

/** Shared by all that one call asks of git, so that the call waits for a hanging git only once. */
export interface GitTimeoutState {
  timeoutError?: GitFailure;
}

/** Runs git in one folder, with the caller's environment. */
export class Git {
  constructor(
    readonly dir: string,
    readonly env: Env,
    private readonly patience: GitTimeoutState = {},
  ) {}

  withDir(dir: string): Git {
    return new Git(dir, this.env, this.patience);
  }

  bytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
    const { input, tolerate = [], seconds = TIMEOUT_SECONDS } = options;
    const { dir, patience } = this;
    if (patience.timeoutError) return Promise.reject(patience.timeoutError);
    const inherited = Object.fromEntries(Object.entries(this.env).filter(([name]) => !LOCATORS.includes(name)));
    // Without optional locks, a look at the repository never makes the agent's own git command fail.
    const env = { ...inherited, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', ...options.env };
    return new Promise((resolve, reject) => {
      // In a group of its own, as what hangs is often a wrapper's child, a filter or a file monitor.
      const child = spawn('git', args, { cwd: dir, env, detached: true, windowsHide: true });
      const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
      let size = 0;
      const abandon = (failure: GitFailure) => {
        reject(failure);
        for (const stream of child.stdio) stream?.destroy();
        signalProcessGroup(child, 'SIGTERM');
        setTimeout(signalProcessGroup, GRACE_MS, child, 'SIGKILL');
      };
      const timer = setTimeout(() => {
        patience.timeoutError ??= new GitFailure(
          `git ${args[0]} gave no answer in ${seconds} seconds in ${dir}.`,
          'try once more, then ask the person to find what holds git up, such as a slow disk or `core.fsmonitor`',
        );
        abandon(patience.timeoutError);
      }, seconds * 1000);

      child.on('error', (error) => {
        clearTimeout(timer);
        reject(this.#unstarted(error));
      });
      child.on('close', (code, signal) => {
        clearTimeout(timer);
        if (code === 0 || tolerate.includes(code ?? -1)) return resolve(Buffer.concat(stdout));
        reject(
          explainGitFailure(
            args[0],
            dir,
            decodeUtf8(Buffer.concat(stderr)).trim() || `it ended with ${signal ?? code}`,
          ),
        );
      });
      child.stdout?.on('data', (chunk: Buffer) => {
        stdout.push(chunk);
        size += chunk.length;
        if (size > MAX_OUTPUT_BYTES) abandon(explainGitFailure(args[0], dir, 'it printed more than 512 MiB'));
      });
      child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk));
      child.stdin?.on('error', () => {}).end(input); // git's exit code tells why it stopped reading
    });
  }

  #unstarted(error: Error): GitFailure {
    if (!statOf(this.dir)) return new GitFailure(`The folder ${this.dir} is gone.`, 'change to one that exists');
    const problem =
      errorCode(error) === 'ENOENT' ? 'git is not on PATH.' : `git could not start (${errorCode(error)}).`;
    return new GitFailure(problem, 'ask the person to install git, or to start Claude Code from a shell where it runs');
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** The fields of output that `-z` has ended with NULs. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
  }
}
