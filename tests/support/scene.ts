import { randomUUID } from 'node:crypto';
import { join, resolve } from 'node:path';
import { builtInGates } from '../../modules/index.ts';
import { handleHook } from '../../src/hook/handle-hook.ts';
import { Store } from '../../src/project/store/store.ts';
import type { ResidentState } from '../../src/project/workspace.ts';
import { strutDir } from '../../src/shared/caller.ts';
import { MemoryFileCache } from '../../src/shared/file-cache.ts';
import { cli } from './cli.ts';
import { bareEnv } from './environment.ts';
import { type Answer, readAnswer } from './hook-answer.ts';
import { Repo } from './repo.ts';
import { type Exit, scratchDir } from './scratch.ts';
import { type WorldName, worlds } from './worlds.ts';

/** A project and a HOME of its own, with an agent and a person to act in them. Hooks and commands run in this process. */
export class Scene {
  session: string = randomUUID();
  /** More variables for the agent's side, such as a shorter time limit. */
  readonly extraEnv: Record<string, string> = {};

  constructor(
    readonly repo: Repo,
    readonly home = scratchDir(),
  ) {}

  get dir(): string {
    return this.repo.dir;
  }

  /** What the client gives its hooks and the agent's shell. */
  get agentEnv(): Record<string, string> {
    return {
      ...bareEnv(this.home),
      CLAUDECODE: '1',
      CLAUDE_PID: String(process.pid),
      CLAUDE_PROJECT_DIR: this.dir,
      CLAUDE_CODE_SESSION_ID: this.session,
      ...this.extraEnv,
    };
  }

  async fire(event: string, fields: object = {}, shared?: ResidentState): Promise<Answer> {
    const payload = JSON.stringify({ hook_event_name: event, session_id: this.session, cwd: this.dir, ...fields });
    return readAnswer(await handleHook(payload, { cwd: this.dir, env: this.agentEnv }, builtInGates, shared));
  }

  call(tool: string, input: object, fields: object = {}): Promise<Answer> {
    return this.fire('PreToolUse', { tool_name: tool, tool_input: input, tool_use_id: randomUUID(), ...fields });
  }

  /** Asks about a Write without making it. */
  askWrite(path: string, content = 'export const x = 1;\n'): Promise<Answer> {
    return this.call('Write', { file_path: resolve(this.dir, path), content });
  }

  /** Asks about a Write and, as the client would, makes it if it passes. */
  async write(path: string, content = 'export const x = 1;\n'): Promise<Answer> {
    const answer = await this.askWrite(path, content);
    if (answer.decision === 'pass') this.repo.put({ [path]: content });
    return answer;
  }

  /** Runs the command line as the agent would. */
  strut(...args: string[]): Promise<Exit> {
    return cli(args, { home: this.home, cwd: this.dir, env: this.agentEnv });
  }

  /** Runs the command line from a person's terminal. */
  person(...args: string[]): Promise<Exit> {
    return cli(args, { home: this.home, cwd: this.dir });
  }
}

/** A scene in a named world, or in one that `build` makes at the path it is given. */
export function scene(build: WorldName | ((dir: string) => Repo) = (dir) => new Repo(dir), home?: string): Scene {
  const dir = join(scratchDir(), 'shop');
  return new Scene(typeof build === 'string' ? worlds[build](dir) : build(dir), home);
}

/** What a resident would keep between the calls of a scene. */
export const warmth = ({ agentEnv }: Scene): ResidentState => ({
  cache: new MemoryFileCache(),
  store: new Store(strutDir(agentEnv)),
});
