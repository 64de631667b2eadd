import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { agentIn, promptIn } from '../../support/played-model.ts';
import { writeStep } from '../../support/real-client.ts';
import { bundle, type Exit } from '../../support/scratch.ts';
import { type ModelRequest, type Step, startModel } from '../../support/scripted-model.ts';
import { type Brief, briefOf, workOf } from './agents.ts';
import { Shop } from './shop.ts';

/** The built `strut loop`, with the real client and a scripted model. */
export class RealLoop extends Shop {
  readonly worktree = `${this.repo.dir}.worktrees/loop-cancel`;
  /** One for each start of the client that reached the model. */
  readonly calls: (Brief & { model: string })[] = [];
  child?: ChildProcess;
  /** Gives steps to take ahead of an agent's work. */
  before: (brief: Brief) => Step[] = () => [];
  /** Called when an agent has written all, and has yet to end its turn. */
  written: (brief: Brief) => void = () => {};
  onProgress: (line: string) => void = () => {};
  #turn?: Generator<Step>;

  *#agent(brief: Brief): Generator<Step> {
    yield* this.before(brief);
    for (const [path, content] of Object.entries(workOf(brief))) {
      const file = join(this.worktree, path);
      if (existsSync(file)) yield { tool: 'Read', input: { file_path: file } };
      yield writeStep(file, content);
    }
    this.written(brief);
  }

  #reply(request: ModelRequest): Step | undefined {
    if (!request.messages.some(({ role }) => role === 'assistant')) {
      const brief = briefOf(agentIn(request) ?? '', promptIn(request), this.worktree);
      this.calls.push({ ...brief, model: request.model });
      this.#turn = this.#agent(brief);
    }
    return this.#turn?.next().value;
  }

  /** Types a line that starts with `strut` in a person's terminal. */
  async type(
    line: string,
    env: Record<string, string | undefined> = {},
  ): Promise<Exit & { results: { text: string; isError: boolean }[] }> {
    const model = await startModel((_, request) => this.#reply(request));
    const child = spawn(process.execPath, [bundle('strut'), ...line.split(' ').slice(1)], {
      cwd: this.repo.dir,
      env: { ...this.env, SHELL: '/bin/bash', ...model.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    this.child = child;
    onTestFinished(() => void child.kill('SIGKILL'));
    let stderr = '';
    child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      stderr += chunk;
      this.onProgress(chunk);
    });
    const [stdout, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    model.close();
    return { code, stdout, stderr, results: model.results };
  }
}

/** A row of what the loop prints at its end. */
export const rowOf = ({ stdout }: Exit, name: string): string =>
  new RegExp(`^${name} {2,}(.+)`, 'm').exec(stdout)?.[1] ?? `no ${name} in: ${stdout}`;
