import { modules } from '../../modules/index.ts';
import type { Caller } from '../../src/base/caller.ts';
import { answerHook } from '../../src/client/answer.ts';
import { readAnswer } from '../../tests/support/hook-answer.ts';
import { demand } from './target.ts';

/** Has every gate judge a command. They may refuse it, but none may break. */
export async function demandSoundGates(command: string, caller: Caller): Promise<void> {
  const call = { hook_event_name: 'PreToolUse', session_id: 'fuzz', tool_name: 'Bash', tool_input: { command } };
  const { text, notice } = readAnswer(await answerHook(JSON.stringify(call), caller, modules));
  const [, cause = notice] = /(?:^\[strut\]|could not do its check:) (.*)/m.exec(text) ?? [];
  demand(cause === undefined, `a gate broke: ${cause}`, text);
}
