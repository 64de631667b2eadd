// A project in which a person and their agents use whichever strut is installed: only through its commands and hooks.
import { randomUUID } from 'node:crypto';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { CLAUDE } from '../support/environment.ts';
import type { Answer } from '../support/hook-answer.ts';
import { fireInstalled } from '../support/installed-hooks.ts';
import type { Writes } from '../support/played-agents.ts';
import type { Files, Repo } from '../support/repo.ts';
import { type Exit, exec, type Launch, scratchDir } from '../support/scratch.ts';
import { ScriptedGh } from '../support/scripted-gh.ts';
import { repo } from '../support/worlds.ts';

export class Project {
  readonly repo: Repo;
  readonly gh = new ScriptedGh(scratchDir());
  readonly #PATH: string;

  constructor(
    readonly home: string,
    files: Files = {},
  ) {
    this.repo = repo(join(scratchDir(), 'shop'), files);
    this.#PATH = [join(home, '.local/bin'), join(CLAUDE, '..'), this.gh.PATH].join(delimiter);
  }

  /** Types a line in the person's terminal. */
  type(line: string, env: Launch['env'] = {}): Promise<Exit> {
    const launch = { home: this.home, cwd: this.repo.dir, env: { PATH: this.#PATH, ...env }, timeout: 400_000 };
    return exec('bash', ['-c', line], launch);
  }

  /** The output of a line that has to succeed. */
  async must(line: string): Promise<string> {
    const { code, stdout, stderr } = await this.type(line);
    expect(code, `${line}\n${stdout}${stderr}`).toBe(0);
    return stdout;
  }

  async json<T>(line: string): Promise<T> {
    return JSON.parse(await this.must(`${line} --json`));
  }

  fire(event: string, fields: object): Promise<Answer> {
    const payload = { hook_event_name: event, session_id: 'tab', cwd: this.repo.dir, ...fields };
    return fireInstalled(this.home, payload, { PATH: this.#PATH });
  }

  /** The hook's answer to a write, which is not made. */
  askToWrite(path: string, content = 'export const x = 1;\n', by: object = {}): Promise<Answer> {
    const tool_input = { file_path: join(this.repo.dir, path), content };
    return this.fire('PreToolUse', { tool_name: 'Write', tool_use_id: randomUUID(), tool_input, ...by });
  }

  /** Writes files that the hook has to let through, as the main agent or as a subagent. */
  async write(files: Writes, agent?: string): Promise<void> {
    for (const [path, content] of Object.entries(files)) {
      const by = agent ? { agent_type: agent, agent_id: randomUUID() } : {};
      const { decision, text } = await this.askToWrite(path, content, by);
      expect(decision, text).toBe('pass');
      this.repo.put({ [path]: content });
    }
  }
}
