import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import type { EventName } from '../../engine/event.ts';
import type { Verdict } from '../../engine/gate.ts';
import { type Env, strutDir } from '../../shared/caller.ts';
import { readText } from '../../shared/files.ts';
import { shellQuote } from '../../shared/text.ts';
import type { Client } from '../client.ts';
import { readEvent } from './payload.ts';

const TAKES_CONTEXT: EventName[] = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
];

/** strut never sends "allow", which would skip the person's own permission prompt. */
function decisionFields(hookEventName: EventName, decision: Verdict['decision'], text: string): object {
  if (!text) return {};
  const stops = decision === 'deny' || decision === 'ask';
  if (stops && hookEventName === 'PreToolUse') {
    return { hookSpecificOutput: { hookEventName, permissionDecision: decision, permissionDecisionReason: text } };
  }
  if (stops) return { decision: 'block', reason: text };
  if (TAKES_CONTEXT.includes(hookEventName)) return { hookSpecificOutput: { hookEventName, additionalContext: text } };
  return { systemMessage: text };
}

/** Refusals name `strut` commands, so the agent's shell must find them whatever the person's PATH holds. */
function putLaunchersOnPath(env: Env): void {
  const file = env.CLAUDE_ENV_FILE;
  const dir = join(strutDir(env), 'bin');
  // Git Bash would split PATH at a drive letter's colon.
  const posixDir = process.platform === 'win32' ? `/${dir.replace(':', '').replaceAll('\\', '/')}` : dir;
  const line = `export PATH=${shellQuote(posixDir)}:"$PATH"\n`;
  if (file && !readText(file)?.includes(line)) appendFileSync(file, line);
}

export const claudeCode: Client = {
  readEvent,
  writeReply(event, { decision, forModel, forPerson, output }) {
    const fields: { hookSpecificOutput?: object } = decisionFields(event, decision, forModel);
    if (output)
      fields.hookSpecificOutput = { ...fields.hookSpecificOutput, hookEventName: event, updatedToolOutput: output };
    return { ...fields, ...(forPerson && { systemMessage: forPerson }) };
  },
  prepareSession: putLaunchersOnPath,
};
