import { assertOwnProcess, type Caller } from '../base/caller.ts';
import type { HookEvent } from '../engine/event.ts';
import { carryOut, typedCommand } from '../person/chat.ts';
import { IN_A_TERMINAL } from './cursor.ts';

/** Claude Code cuts added context down hard past 10,000 characters. A result ends with its outcome. */
const MAX_TOLD = 4000;

interface ChatOutcome {
  forModel: string;
  forPerson: string;
  uninstalled?: boolean;
  /** The prompt goes no further. */
  blocked?: boolean;
}

/** Carries out a prompt that is a person's command. Undefined for any other prompt. */
export async function obeyPrompt(event: HookEvent, caller: Caller): Promise<ChatOutcome | undefined> {
  const typed = event.prompt && typedCommand(event.prompt.text);
  if (!typed) return undefined;
  const command = `\`strut ${typed.name}\``;
  const notDone = (why: string) => {
    const text = `strut did not carry out ${command}: ${why}`;
    return { forPerson: text, forModel: `${text}\nDo not run it yourself.` };
  };
  // Cursor shows the person a hook's message only for a prompt that it blocks.
  if (event.sender === 'cursor') return { ...notDone(IN_A_TERMINAL), blocked: typed.alone };
  if (!event.prompt?.fromPerson) return notDone('only a prompt that a person types in an interactive session counts.');
  if (!typed.alone) return notDone('it counts only as a message of its own.');
  assertOwnProcess(caller);
  const { cwd, env } = caller;
  const { done, output } = await carryOut(typed.args, { cwd, env: { ...env, CLAUDE_CODE_SESSION_ID: event.session } });
  if (!done) return notDone(output);
  return {
    forPerson: output,
    forModel: `The person gave ${command}, and strut has carried it out. Do not run it yourself. Go on from its result:\n${output.slice(-MAX_TOLD)}`,
    uninstalled: typed.name === 'uninstall',
  };
}
