import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'vitest';
import { builtInGates } from '../../../modules/index.ts';
import type { ProgramName } from '../../../src/commands/cli/load-commands.ts';
import { createStepServices } from '../../../src/commands/cli/step-services.ts';
import { renderNextStep } from '../../../src/commands/cli/workflow-text.ts';
import { Workspace } from '../../../src/project/workspace.ts';
import { NO_CACHE } from '../../../src/shared/file-cache.ts';
import { completeStep } from '../../../src/workflow/complete-step.ts';
import { findWorkflow } from '../../../src/workflow/definition/catalog.ts';
import { nextInstruction, type StepInstruction } from '../../../src/workflow/next.ts';
import { startRun } from '../../../src/workflow/run-operations.ts';
import { cli } from '../../support/cli.ts';
import type { Answer } from '../../support/hook-answer.ts';
import {
  briefOf,
  DIRECT_TESTS,
  type Findings,
  REQUEST,
  shop,
  type Writes,
  workOf,
} from '../../support/played-agents.ts';
import { must } from '../../support/running-workflow.ts';
import { Scene, warmth } from '../../support/scene.ts';
import { type Exit, scratchDir } from '../../support/scratch.ts';
import { ScriptedGh } from '../../support/scripted-gh.ts';

type Instruction = Omit<StepInstruction, 'state'> & { state: string };

/** The pipeline with no client: the engine and the hooks run in this process. */
export class PlayedRun extends Scene {
  readonly gh = new ScriptedGh(scratchDir());
  /** Changes what an agent writes. */
  readonly quirks: Record<string, (writes: Writes) => Writes> = {};
  /** Hooks and `next` keep their cache between calls, as the resident process does. `complete` starts without one. */
  readonly #resident = warmth(this);

  constructor(
    readonly findings: Findings = {},
    files: Writes = {},
  ) {
    super(shop(join(scratchDir(), 'shop'), files));
  }

  override get agentEnv(): Record<string, string> {
    return { ...super.agentEnv, PATH: this.gh.PATH };
  }

  #project(cache = NO_CACHE) {
    return new Workspace({ cwd: this.dir, env: this.agentEnv }, { ...this.#resident, cache }).currentProject();
  }

  async start(change = REQUEST): Promise<this> {
    const project = await this.#project();
    await startRun(project, { ...findWorkflow(project, 'strut'), change });
    return this;
  }

  async next(): Promise<Instruction> {
    return (await nextInstruction(await this.#project(this.#resident.cache))) as StepInstruction;
  }

  async complete(step?: string) {
    const tools = createStepServices(
      async () => builtInGates,
      () => {},
    );
    return completeStep(await this.#project(), tools, step);
  }

  /** A subagent's Write, made if it passes. */
  async writeAs(agent: string, path: string, content: string): Promise<Answer> {
    const call = {
      tool_name: 'Write',
      tool_input: { file_path: join(this.dir, path), content },
      tool_use_id: randomUUID(),
    };
    const answer = await this.fire(
      'PreToolUse',
      { ...call, agent_type: agent, agent_id: randomUUID() },
      this.#resident,
    );
    if (answer.decision === 'pass') this.repo.put({ [path]: content });
    return answer;
  }

  /** Does all of the current step but `complete`: the agents write, or the person approves. */
  async work(known?: Instruction): Promise<void> {
    const next = known ?? (await this.next());
    if (next.state === 'person') expect(await this.person('approve')).toMatchObject({ code: 0 });
    await this.#dispatch(renderNextStep(next as StepInstruction));
  }

  /** Has each agent that the prompt names do its work. */
  async #dispatch(prompt: string): Promise<void> {
    const first = /^Run `(.*?)` before your first edit/m.exec(prompt)?.[1];
    if (first) await must(this.type(first));
    for (const { name } of briefOf(prompt).agents) {
      const writes = workOf(name, prompt, this.dir, this.findings);
      for (const [path, content] of Object.entries(this.quirks[name]?.(writes) ?? writes)) {
        const { decision, text } = await this.writeAs(name, path, content);
        expect(decision, text).toBe('pass');
      }
    }
  }

  /** A command of strut's in the agent's shell, which the hook must let through. Only single quotes are understood. */
  async type(command: string): Promise<Exit> {
    const { decision, text } = await this.call('Bash', { command });
    expect(decision, text).toBe('pass');
    const [program, ...args] = [...command.matchAll(/'(.*?)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
    return cli(args, { home: this.home, cwd: this.dir, env: this.agentEnv }, program as ProgramName);
  }

  /** Goes from `command` to the run's end, knowing only what strut prints. Gives all that it printed. */
  async follow(command: string): Promise<string[]> {
    const printed = [await must(this.type(command))];
    for (let last = printed[0] ?? ''; !/^Workflow \w+ is finished/m.test(last); printed.push(last)) {
      expect(printed.length, last).toBeLessThan(40);
      await this.#dispatch(last);
      const asksPerson = last.includes('ask the person to type `strut approve`');
      const next = /run `([^`]+)`\s*$/.exec(last)?.[1] ?? last;
      last = await must(asksPerson ? this.person('approve') : this.type(next));
    }
    return printed;
  }

  /** Plays on until the run is at this step or in this state. Gives the steps that it did. */
  async until(goal: string): Promise<string[]> {
    const done: string[] = [];
    for (let next = await this.next(); next.step !== goal && next.state !== goal; next = await this.next()) {
      expect(next.state, `on the way to ${goal}, after ${done.join(', ')}`).not.toBe('finished');
      await this.work(next);
      done.push((await this.complete()).step);
    }
    return done;
  }
}

export async function runAt(step: string, findings?: Findings): Promise<PlayedRun> {
  const run = await new PlayedRun(findings, DIRECT_TESTS).start();
  await run.until(step);
  return run;
}

/** The steps that `follow` saw completed. */
export const completedIn = (printed: string[]): string[] =>
  printed.flatMap((text) => /^Completed step ([\w-]+)/.exec(text)?.[1] ?? []);

/** A quirk that edits the text of each file. */
export const editing = (edit: (text: string) => string) => (writes: Writes) =>
  Object.fromEntries(Object.entries(writes).map(([path, text]) => [path, edit(text)]));
