// A scripted model that follows /run-strut in the real client: as the main agent, and as each subagent that it starts.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './environment.ts';
import { briefOf, type Findings, workOf } from './played-agents.ts';
import { bashStep, writeStep } from './real-client.ts';
import type { ModelRequest, Script, Step, ToolResult } from './scripted-model.ts';

/** Yields what it says, and is given the result. */
type Actor = Generator<Step, undefined, ToolResult>;

const AGENTS_DIR = join(ROOT, 'plugin', 'agents');

export const SHIPPED_AGENTS = readdirSync(AGENTS_DIR).map((file) => {
  const [, frontMatter = '', body = ''] =
    /^---\n(.*?)\n---\n(.*)/s.exec(readFileSync(join(AGENTS_DIR, file), 'utf8')) ?? [];
  return { name: file.replace(/\.md$/, ''), frontMatter, body: body.trim() };
});

/** Known by its system prompt. */
export const agentIn = ({ system }: ModelRequest): string | undefined =>
  SHIPPED_AGENTS.find(({ body }) => JSON.stringify(system).includes(JSON.stringify(body).slice(1, -1)))?.name;

function promptIn({ messages }: ModelRequest): string {
  const content = messages[0]?.content ?? '';
  return typeof content === 'string' ? content : content.map(({ text }) => text).join('\n');
}

function* driver(skill: string): Actor {
  const [, step = '', words] = /<request>(--step)?\s*(.*?)<\/request>/s.exec(skill) ?? [];
  const start = /```sh\n(.*?)\n```/s.exec(skill)?.[1] ?? '';
  if (words) yield bashStep(start.replace('--change', `${step} --change`).replace("the person's words", () => words));
  for (;;) {
    const { text: prompt } = yield bashStep('strut-workflow next');
    const { step, agents } = briefOf(prompt);
    if (!step) return;
    for (const { name, model } of agents) {
      yield {
        tool: 'Agent',
        input: { subagent_type: name, model, description: step, prompt, run_in_background: false },
      };
    }
    if ((yield bashStep(`strut-workflow complete ${step}`)).isError) return;
  }
}

function* subagent(name: string, prompt: string, dir: string, findings: Findings): Actor {
  for (const [path, content] of Object.entries(workOf(name, prompt, dir, findings))) {
    const file = join(dir, path);
    if (existsSync(file)) yield { tool: 'Read', input: { file_path: file } };
    yield writeStep(file, content);
  }
}

/** For one run of the client. It stops where the skill would, or at the first refusal. */
export function playedModel(dir: string, findings: Findings): Script {
  const actors = new Map<string | undefined, Actor>();
  return (results, request) => {
    const name = agentIn(request);
    const prompt = promptIn(request);
    const actor = actors.get(name) ?? (name ? subagent(name, prompt, dir, findings) : driver(prompt));
    const { value, done } = actor.next(results.at(-1) as ToolResult);
    if (done && name) actors.delete(name);
    else actors.set(name, actor);
    return value;
  };
}
