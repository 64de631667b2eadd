import { builtInGates } from '../../modules/index.ts';
import { handleHook } from '../../src/hook/handle-hook.ts';
import type { Caller } from '../../src/shared/caller.ts';
import { readAnswer } from '../../tests/support/hook-answer.ts';
import { assertThat } from './target.ts';

/** Runs every gate on a command. They may refuse it, but none may throw. */
export async function assertGatesRun(command: string, caller: Caller): Promise<void> {
  const call = { hook_event_name: 'PreToolUse', session_id: 'fuzz', tool_name: 'Bash', tool_input: { command } };
  const { text, notice } = readAnswer(await handleHook(JSON.stringify(call), caller, builtInGates));
  const [, cause = notice] = /(?:^\[strut\]|could not do its check:) (.*)/m.exec(text) ?? [];
  assertThat(cause === undefined, `a gate broke: ${cause}`, text);
}
