import { parseChatCommand } from '../engine/chat-command.ts';
import type { HookEvent } from '../engine/event.ts';
import { assertCallerProcess, type Caller } from '../shared/caller.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import type { Client } from './client.ts';
import { runCliAsHuman } from './typed-command.ts';

/** Claude Code truncates added context past 10,000 characters. The end of a command's output is what matters. */
const MAX_OUTPUT_FOR_MODEL = 4000;

interface ChatOutcome {
  forModel: string;
  forPerson: string;
  uninstalled?: boolean;
  /** The prompt goes no further. */
  blocked?: boolean;
}

/** Carries out a prompt that is a human-only command. Undefined for any other prompt. */
export async function handleChatCommand(
  event: HookEvent,
  caller: Caller,
  client: Client,
): Promise<ChatOutcome | undefined> {
  const typed = event.prompt && parseChatCommand(event.prompt.text);
  if (!typed) return undefined;
  const command = `\`strut ${typed.name}\``;
  const notDone = (why: string) => {
    const text = `strut did not carry out ${command}: ${why}`;
    return { forPerson: text, forModel: `${text}\nDo not run it yourself.` };
  };
  // Cursor shows the person a hook's message only for a prompt that it blocks.
  if (client.noChatCommands) return { ...notDone(client.noChatCommands), blocked: typed.isWholeMessage };
  if (!event.prompt?.fromPerson) return notDone('only a prompt that a person types in an interactive session counts.');
  if (!typed.isWholeMessage) return notDone('it counts only as a message of its own.');
  assertCallerProcess(caller);
  const env = { ...caller.env, [CLIENT_ENV.sessionId]: event.session };
  const { done, output } = await runCliAsHuman(typed.args, { cwd: caller.cwd, env });
  if (!done) return notDone(output);
  return {
    forPerson: output,
    forModel: `The person gave ${command}, and strut has carried it out. Do not run it yourself. Go on from its result:\n${output.slice(-MAX_OUTPUT_FOR_MODEL)}`,
    uninstalled: typed.name === 'uninstall',
  };
}
