import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { builtInGates } from '../../../modules/index.ts';
import { createStepServices } from '../../../src/commands/cli/step-services.ts';
import {
  type LoopOptions,
  type LoopSummary,
  type ResumeDecision,
  resumeLoop,
  startLoop,
} from '../../../src/commands/loop/loop.ts';
import type { AgentJob, AgentResult } from '../../../src/hook/claude-code/headless.ts';
import { type ResidentState, Workspace } from '../../../src/project/workspace.ts';
import { Repo } from '../../support/repo.ts';
import { must } from '../../support/running-workflow.ts';
import { Scene, warmth } from '../../support/scene.ts';
import { scratchDir } from '../../support/scratch.ts';
import { type Brief, briefOf, type Writes, workOf } from './agents.ts';
import { DOCUMENTS, type Setting, Shop } from './shop.ts';

/** What an agent writes instead. A string is a failure of the client. */
export type Quirk = (brief: Brief, job: AgentJob) => Writes | string | undefined | Promise<Writes | string | undefined>;

/** The loop with no client: the driver, the engine and the hooks run in this process. Each call costs $0.25. */
export class PlayedLoop extends Shop {
  readonly calls: (Brief & AgentJob)[] = [];
  readonly shown: string[] = [];
  /** By stage. */
  quirks: Record<string, Quirk> = {};
  /** By stage, the last message of each of its next calls. */
  readonly replies: Record<string, string[]> = {};

  onCheckOutput: (text: string) => void = () => {};
  #interrupt = new AbortController();
  /** The hooks keep their cache between calls, as they do in the resident process. */
  #resident?: ResidentState;

  /** It has no gates unless asked. */
  constructor({ loop, ...rest }: Setting = {}) {
    super({ loop: { require_human_gates: [], ...loop }, ...rest }, scratchDir());
  }

  get stages(): string[] {
    return this.calls.map(({ stage }) => stage);
  }

  async #runAgent(job: AgentJob): Promise<AgentResult> {
    const brief = briefOf(job.agent, job.prompt, job.cwd);
    this.calls.push({ ...brief, ...job });
    const work = (await this.quirks[brief.stage]?.(brief, job)) ?? workOf(brief);
    if (typeof work === 'string') return { usd: 0, models: [], failure: work };
    const scene = new Scene(new Repo(job.cwd), this.home);
    this.#resident ??= warmth(scene);
    const first = /^Run `strut (.*?)` before your first edit/m.exec(job.prompt)?.[1];
    if (first) await must(scene.strut(...first.split(' ')));
    for (const [path, content] of Object.entries(work)) {
      const input = { file_path: join(job.cwd, path), content };
      const call = { tool_name: 'Write', tool_input: input, tool_use_id: randomUUID(), agent_type: job.agent };
      const { decision, text } = await scene.fire('PreToolUse', call, this.#resident);
      if (decision !== 'pass') throw new Error(`${job.agent} could not write ${path}: ${text}`);
      scene.repo.put({ [path]: content });
    }
    return { usd: 0.25, models: [job.model ?? ''], reply: this.replies[brief.stage]?.shift() };
  }

  get #options(): LoopOptions {
    this.#interrupt = new AbortController();
    const { signal } = this.#interrupt;
    const tools = {
      ...createStepServices(
        async () => builtInGates,
        (text) => this.onCheckOutput(text),
      ),
      signal,
    };
    return {
      runAgent: (job) => this.#runAgent(job),
      replayed: true,
      signal,
      progress: (line) => this.shown.push(line),
      tools,
    };
  }

  interrupt(): void {
    this.#interrupt.abort();
  }

  project(env = {}) {
    return new Workspace({ cwd: this.repo.dir, env: { ...this.env, ...env } }).currentProject();
  }

  async start(documents = DOCUMENTS): Promise<LoopSummary> {
    return startLoop(await this.project(), documents, this.#options);
  }

  async resume(wanted?: string, answer: ResumeDecision = {}, env = {}): Promise<LoopSummary> {
    return resumeLoop(await this.project(env), wanted, answer, this.#options);
  }

  /** Does what the command in a summary says. */
  follow({ resume = '' }: LoopSummary): Promise<LoopSummary> {
    const [, , , id, flag] = resume.split(' ');
    return this.resume(id, { approve: flag === '--approve' });
  }
}
