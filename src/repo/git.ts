import { execFile } from 'node:child_process';
import type { Env } from '../base/caller.ts';
import { Refused } from '../base/errors.ts';
import { decode } from '../base/files.ts';

const TIMEOUT_SECONDS = 20;
const MAX_OUTPUT_BYTES = 1 << 29;

/** Left by an outer git command, these would point ours at another repository. */
const LOCATORS = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR', 'GIT_PREFIX'];

interface GitOptions {
  input?: string;
  env?: Env;
  /** Exit codes that mean "no" rather than failure. */
  tolerate?: number[];
}

/** Runs git in one folder, with the caller's environment. */
export class Git {
  constructor(
    readonly dir: string,
    readonly env: Env,
  ) {}

  bytes(args: string[], { input, env: extra, tolerate = [] }: GitOptions = {}): Promise<Buffer> {
    const inherited = Object.fromEntries(Object.entries(this.env).filter(([name]) => !LOCATORS.includes(name)));
    // Without optional locks, a look at the repository never makes the agent's own git command fail.
    const env = { ...inherited, GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', ...extra };
    const limits = { timeout: TIMEOUT_SECONDS * 1000, killSignal: 'SIGKILL', maxBuffer: MAX_OUTPUT_BYTES } as const;
    return new Promise((resolve, reject) => {
      const options = { cwd: this.dir, env, encoding: 'buffer', windowsHide: true, ...limits } as const;
      const child = execFile('git', args, options, (error, stdout, stderr) => {
        if (!error || tolerate.includes(Number(error.code ?? Number.NaN))) return resolve(stdout);
        if (error.code === 'ENOENT') return reject(new Refused('git is not on PATH.'));
        const cause = error.killed ? `no answer in ${TIMEOUT_SECONDS} seconds` : decode(stderr).trim() || error.message;
        reject(new Refused(`git ${args[0]} failed in ${this.dir}: ${cause}`));
      });
      child.stdin?.on('error', () => {}).end(input); // git's exit code tells why it stopped reading
    });
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** The fields of output that `-z` has ended with NULs. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
  }
}
