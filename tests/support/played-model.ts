// A scripted model that follows /run-strut in the real client: as the main agent, and as each subagent that it starts.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './environment.ts';
import { briefOf, type Findings, type Writes, workOf } from './played-agents.ts';
import { bashStep, writeStep } from './real-client.ts';
import { type ModelRequest, type Script, type Step, THINKING, type ToolResult } from './scripted-model.ts';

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

const NEXT = 'strut-workflow next';

const textsOf = ({ content }: ModelRequest['messages'][number]): string[] =>
  typeof content === 'string' ? [content] : content.flatMap(({ text }) => text ?? []);

export const promptIn = ({ messages }: ModelRequest): string => messages.slice(0, 1).flatMap(textsOf).join('\n');

/** The main agent, as the skill has it. It ends its turn while an agent works in the background, and at a wait. */
function* followSkill(skill: string, background: boolean): Actor {
  const [, flag = '', words] = /<request>(--step|--full)?\s*(.*?)<\/request>/s.exec(skill) ?? [];
  const start = /```sh\n(.*?)\n```/s.exec(skill)?.[1] ?? '';
  const first = words ? start.replace('--change', `${flag} --change`).replace("the person's words", () => words) : NEXT;
  for (let { text: prompt, isError } = yield bashStep(first); !isError; ) {
    const { step, agents } = briefOf(prompt);
    if (!step) return;
    for (const { name, model } of agents) {
      const input = { subagent_type: name, model, description: step, prompt };
      yield { tool: 'Agent', input: background ? input : { ...input, run_in_background: false } };
      if (background) yield { text: 'Waiting.' };
    }
    ({ text: prompt, isError } = yield bashStep(`strut-workflow complete ${step}`));
  }
}

/** What an agent does instead: the files that it writes, and then its last message. Undefined for its usual work. */
export type Quirk = (
  writes: Writes,
  prompt: string,
) => { writes?: Writes; runs?: string[]; reply?: string; waits?: boolean } | undefined;

function* subagent(name: string, prompt: string, dir: string, findings: Findings, quirk?: Quirk): Actor {
  const usual = workOf(name, prompt, dir, findings);
  const { writes = usual, runs = [], reply = 'done', waits } = quirk?.(usual, prompt) ?? {};
  for (const [path, content] of Object.entries(writes)) {
    const file = join(dir, path);
    if (existsSync(file)) yield { tool: 'Read', input: { file_path: file } };
    yield writeStep(file, content);
  }
  for (const command of runs) yield bashStep(command);
  yield waits ? THINKING : { text: reply };
}

/** The main agent stops where the skill would, or at the first refusal. A new `/run-strut` starts it again. */
export function playedModel(dir: string, findings: Findings, quirks: Record<string, Quirk> = {}): Script {
  const subagents = new Map<string, Actor>();
  let main: { actor: Actor; skills: number } | undefined;
  return (results, request) => {
    const name = agentIn(request);
    if (name) {
      const isNew = !request.messages.some(({ role }) => role === 'assistant');
      if (isNew) subagents.set(name, subagent(name, promptIn(request), dir, findings, quirks[name]));
      return subagents.get(name)?.next(results.at(-1) as ToolResult).value;
    }
    const skills = request.messages.flatMap((message) => textsOf(message)).filter((text) => text.includes('<request>'));
    const background = !JSON.stringify(request.tools?.find((tool) => tool.name === 'Agent')).includes(
      '"run_in_background"',
    );
    if (skills.length > (main?.skills ?? 0))
      main = { actor: followSkill(skills.at(-1) ?? '', background), skills: skills.length };
    return main?.actor.next(results.at(-1) as ToolResult).value;
  };
}
