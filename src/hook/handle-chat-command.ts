import type { HookEvent } from '../engine/event.ts';
import { assertCallerProcess, type Caller } from '../shared/caller.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import { CURSOR_TERMINAL_HINT } from './cursor.ts';
import { parseChatCommand, runCliAsHuman } from './typed-command.ts';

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
export async function handleChatCommand(event: HookEvent, caller: Caller): Promise<ChatOutcome | undefined> {
  const typed = event.prompt && parseChatCommand(event.prompt.text);
  if (!typed) return undefined;
  const command = `\`strut ${typed.name}\``;
  const notDone = (why: string) => {
    const text = `strut did not carry out ${command}: ${why}`;
    return { forPerson: text, forModel: `${text}\nDo not run it yourself.` };
  };
  // Cursor shows the person a hook's message only for a prompt that it blocks.
  if (event.sender === 'cursor') return { ...notDone(CURSOR_TERMINAL_HINT), blocked: typed.isWholeMessage };
  if (!event.prompt?.fromPerson) return notDone('only a prompt that a person types in an interactive session counts.');
  if (!typed.isWholeMessage) return notDone('it counts only as a message of its own.');
  assertCallerProcess(caller);
  const { cwd, env } = caller;
  const { done, output } = await runCliAsHuman(typed.args, {
    cwd,
    env: { ...env, [CLIENT_ENV.sessionId]: event.session },
  });
  if (!done) return notDone(output);
  return {
    forPerson: output,
    forModel: `The person gave ${command}, and strut has carried it out. Do not run it yourself. Go on from its result:\n${output.slice(-MAX_TOLD)}`,
    uninstalled: typed.name === 'uninstall',
  };
}
