// Claude Code as `claude -p`.
import type { Env } from '../base/caller.ts';
import { parseJson } from '../base/json.ts';
import { commandLine, linesOf } from '../base/text.ts';
import { runLine } from '../checks/run-line.ts';
import { fieldsOf, textIn } from './fields.ts';

export interface Job {
  agent: string;
  model?: string;
  prompt: string;
  cwd: string;
  budgetUsd: number;
  signal: AbortSignal;
}

export interface Performance {
  usd: number;
  /** The models that really answered. */
  models: string[];
  /** The agent did not get to finish. That says nothing about the work. */
  failure?: string;
}

export type Performer = (job: Job) => Promise<Performance>;

/** Beyond edits, and whatever the project's own settings allow. Permissions are never bypassed. */
const ALLOWED = [
  'strut verify',
  'strut spec',
  'strut status',
  'strut restore',
  'strut-workflow next',
  'strut-workflow back',
  'strut-workflow exclude',
  'git diff',
  'git status',
  'git log',
];
/** These belong to a session that strut itself may be running in. */
const SESSION = /^(CLAUDECODE|CLAUDE_PID|CLAUDE_PROJECT_DIR|CLAUDE_ENV_FILE|CLAUDE_CODE_(SESSION_\w+|ENTRYPOINT))$/;
const MAX_SECONDS = 24 * 3600;
const MAX_CAUSE = 400;

export const outsideSession = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !SESSION.test(name)));

/** Standard error is mixed in, so not every line is JSON. With the setting `verbose`, one line lists every message. */
const resultIn = (output: string) =>
  linesOf(output)
    .flatMap((line) => parseJson(line))
    .map(fieldsOf)
    .findLast(({ type }) => type === 'result');

export const headless =
  (env: Env): Performer =>
  async ({ agent, model, prompt, cwd, budgetUsd, signal }) => {
    const options = ['--agent', agent, ...(model ? ['--model', model] : []), '--output-format', 'json'];
    const limits = ['--max-budget-usd', budgetUsd.toFixed(6), '--permission-mode', 'acceptEdits'];
    const tools = ['--allowedTools', ...ALLOWED.map((prefix) => `Bash(${prefix}:*)`)];
    let output = '';
    const onOutput = (text: string) => {
      output += text;
    };
    const line = commandLine('claude', '-p', prompt, ...options, ...limits, ...tools);
    const { exitCode, cutShort } = await runLine(line, {
      cwd,
      env: outsideSession(env),
      seconds: MAX_SECONDS,
      signal,
      onOutput,
    });

    const result = resultIn(output) ?? {};
    const performance = { usd: Number(result.total_cost_usd) || 0, models: Object.keys(fieldsOf(result.modelUsage)) };
    if (exitCode === 0 && result.subtype === 'success' && !result.is_error) return performance;
    const cause = cutShort ?? textIn(result, 'result', 'subtype') ?? (output.trim() || `exit status ${exitCode}`);
    return { ...performance, failure: cause.slice(-MAX_CAUSE) };
  };
