import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import type { Repo } from './repo.ts';
import { Scene } from './scene.ts';

/** A separate client session, backed by a real process so that it can be killed. It is stopped when the test ends. */
export class Tab extends Scene {
  readonly #process: ChildProcess = spawn('sleep', ['600'], { stdio: 'ignore' });

  constructor(repo: Repo, home: string) {
    super(repo, home);
    onTestFinished(() => void this.#process.kill('SIGKILL'));
  }

  override get agentEnv(): Record<string, string> {
    return { ...super.agentEnv, CLAUDE_PID: String(this.#process.pid) };
  }

  /** Resolves to what the model is told. */
  async start(source = 'startup'): Promise<string> {
    return (await this.fire('SessionStart', { source })).text;
  }

  async kill(): Promise<void> {
    this.#process.kill('SIGKILL');
    await once(this.#process, 'exit');
  }
}
