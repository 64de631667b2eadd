// Drives the real Claude Code with a scripted model: no account, no cost.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { bareEnv, CLAUDE } from './environment.ts';
import { type ModelRequest, type Script, type Step, startModel, type ToolResult } from './scripted-model.ts';

export interface ClientRun {
  /** A scratch HOME, whose settings hold the hooks under test. */
  home: string;
  cwd: string;
  script: Script;
  prompt?: string;
  args?: string[];
  env?: Record<string, string>;
  onStart?(pid: number): void;
}

export interface Transcript {
  /** One for each tool step. */
  results: ToolResult[];
  requests: ModelRequest[];
  stdout: string;
  stderr: string;
  code: number | null;
}

export async function runClient({
  home,
  cwd,
  script,
  prompt = 'go',
  args = [],
  env,
  onStart,
}: ClientRun): Promise<Transcript> {
  const model = await startModel(script);
  const mode = args.includes('--permission-mode') ? [] : ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];
  const child = spawn(CLAUDE, ['-p', prompt, '--output-format', 'json', ...mode, ...args], {
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 110_000,
    env: { ...bareEnv(home), SHELL: '/bin/bash', ...model.env, ...env },
  });
  try {
    if (child.pid) onStart?.(child.pid);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
    return { results: model.results, requests: model.requests, stdout, stderr, code };
  } finally {
    model.close();
  }
}

export const bashStep = (command: string): Step => ({ tool: 'Bash', input: { command } });

export const writeStep = (path: string, content: string): Step => ({
  tool: 'Write',
  input: { file_path: path, content },
});
