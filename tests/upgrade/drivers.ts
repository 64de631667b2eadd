// Takes the pipeline and the loop onward, knowing nothing but what strut prints.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { briefOf, CAREFUL, workOf as loopWork } from '../commands/loop/agents.ts';
import { workOf as pipelineWork } from '../support/played-agents.ts';
import { writeStep } from '../support/real-client.ts';
import type { Exit } from '../support/scratch.ts';
import { type Step, startModel } from '../support/scripted-model.ts';
import type { Project } from './project.ts';

export interface Next {
  state: string;
  step?: string;
  agents?: { name: string }[];
}

export const nextOf = (project: Project): Promise<Next> => project.json('strut-workflow next');

/** Does all of the pipeline's current step but `complete`: its agents write, or the person approves. */
export async function work(project: Project, { state, agents = [] }: Next): Promise<void> {
  if (state === 'person') await project.must('strut approve');
  const prompt = agents.length ? await project.must('strut-workflow next') : '';
  for (const { name } of agents) await project.write(pipelineWork(name, prompt, project.repo.dir, {}), name);
}

/** Runs the checks that a refusal names. A pass from before an upgrade may be for a hash that covered fewer files. */
export async function verifyAsTold(project: Project, refusal: string): Promise<void> {
  for (const [line] of refusal.matchAll(/(?<=`)strut verify[^`]*/g)) await project.must(line);
}

/** Completes a step, at the second try if it first asks for checks. */
export async function complete(project: Project, step = ''): Promise<void> {
  const line = `strut-workflow complete ${step}`;
  const { code, stdout, stderr } = await project.type(line);
  if (code === 0) return;
  await verifyAsTold(project, stdout + stderr);
  await project.must(line);
}

/** Plays the pipeline up to a step, or to its end. Gives the steps that it did. */
export async function playPipeline(project: Project, goal?: string): Promise<string[]> {
  const done: string[] = [];
  for (let next = await nextOf(project); next.state !== 'finished'; next = await nextOf(project)) {
    const { step = next.state } = next;
    if (step === goal) break;
    if (done.length > 30) throw new Error(`The run goes round in circles: ${done.join(', ')}`);
    await work(project, next);
    await complete(project, step);
    done.push(step);
  }
  return done;
}

/** Types a `strut loop` line, and plays the model for the real client. Gives the stage of each agent that it started. */
export async function playLoop(project: Project, line: string): Promise<Exit & { stages: string[] }> {
  const stages: string[] = [];
  let steps: Step[] = [];
  const model = await startModel((_, { messages }) => {
    if (messages.every(({ role }) => role !== 'assistant')) {
      const parts = [messages[0]?.content ?? ''].flat();
      const prompt = parts.map((part) => (typeof part === 'string' ? part : part.text)).join('\n');
      const brief = briefOf('', prompt, worktreeOf(project));
      stages.push(brief.stage);
      // Code that the reviewers pass at once.
      const files = brief.stage === 'code' ? { 'src/cancel.js': CAREFUL } : loopWork(brief);
      steps = Object.entries(files).flatMap(([path, content]) => writing(join(brief.cwd, path), content));
    }
    return steps.shift();
  });
  try {
    return { ...(await project.type(line, { SHELL: '/bin/bash', ...model.env })), stages };
  } finally {
    model.close();
  }
}

/** The client overwrites only a file that it has read. */
const writing = (file: string, content: string): Step[] => [
  ...(existsSync(file) ? [{ tool: 'Read', input: { file_path: file } }] : []),
  writeStep(file, content),
];

const worktreeOf = ({ repo }: Project): string =>
  /^worktree (.*)\n.*\nbranch refs\/heads\/loop\//m.exec(repo.ask('worktree', 'list', '--porcelain'))?.[1] ?? '';
