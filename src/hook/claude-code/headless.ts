// Claude Code as `claude -p`.
import type { Env } from '../../shared/caller.ts';
import { tryParseJson } from '../../shared/json.ts';
import { shellJoin, splitLines } from '../../shared/text.ts';
import { spawnBash } from '../../workflow/checks/spawn-bash.ts';
import { asJsonFields, stringField } from '../json-fields.ts';

export interface AgentJob {
  agent: string;
  model?: string;
  prompt: string;
  /** A few words on the work, for the person. */
  title: string;
  cwd: string;
  budgetUsd: number;
  signal: AbortSignal;
}

export interface AgentResult {
  usd: number;
  /** The models that really answered. */
  models: string[];
  /** The agent's last message. */
  reply?: string;
  /** The agent did not get to finish. That says nothing about the work. */
  failure?: string;
}

export type AgentRunner = (job: AgentJob) => Promise<AgentResult>;

/** What an agent may run, besides edits and whatever the project's settings allow. Permissions are never bypassed. */
const ALLOWED = [
  'strut verify',
  'strut prove',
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
/** The variables of a session that strut itself may be running in, which a new client must not inherit. */
const SESSION = /^(CLAUDECODE|CLAUDE_PID|CLAUDE_PROJECT_DIR|CLAUDE_ENV_FILE|CLAUDE_CODE_(SESSION_\w+|ENTRYPOINT))$/;
const MAX_SECONDS = 24 * 3600;
const MAX_CAUSE = 400;

export const withoutSessionEnv = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !SESSION.test(name)));

/** Standard error is mixed in, so not every line is JSON. With the setting `verbose`, one line lists every message. */
const resultIn = (output: string) =>
  splitLines(output)
    .flatMap((line) => tryParseJson(line))
    .map(asJsonFields)
    .findLast(({ type }) => type === 'result');

/** `projectCommands` gives the lines that run the checks and the formatter in a folder. Agents may run those too. */
export const createHeadlessRunner =
  (env: Env, projectCommands: (cwd: string) => Promise<string[]>): AgentRunner =>
  async ({ agent, model, prompt, cwd, budgetUsd, signal }) => {
    const options = ['--agent', agent, ...(model ? ['--model', model] : []), '--output-format', 'json'];
    const limits = ['--max-budget-usd', budgetUsd.toFixed(6), '--permission-mode', 'acceptEdits'];
    const tools = [
      '--allowedTools',
      ...[...ALLOWED, ...(await projectCommands(cwd))].map((prefix) => `Bash(${prefix}:*)`),
    ];
    const chunks: string[] = [];
    const line = shellJoin('claude', '-p', prompt, ...options, ...limits, ...tools);
    const setting = { cwd, env: withoutSessionEnv(env), seconds: MAX_SECONDS, signal };
    const { exitCode, cutShort } = await spawnBash(line, { ...setting, onOutput: (text) => chunks.push(text) });
    const output = chunks.join('');

    const result = resultIn(output) ?? {};
    const usage = { usd: Number(result.total_cost_usd) || 0, models: Object.keys(asJsonFields(result.modelUsage)) };
    if (exitCode === 0 && result.subtype === 'success' && !result.is_error)
      return { ...usage, reply: stringField(result, 'result') };
    const cause = cutShort ?? stringField(result, 'result', 'subtype') ?? (output.trim() || `exit status ${exitCode}`);
    return { ...usage, failure: cause.slice(-MAX_CAUSE) };
  };
