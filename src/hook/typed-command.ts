import { matchHumanOnlyCommand, strutArguments } from '../effects/strut-commands.ts';
import type { Caller } from '../shared/caller.ts';
import { CLIENT_ENV } from '../shared/client-env.ts';
import { failureCause, runProcess } from '../shared/processes.ts';
import { programPath } from '../shared/runtime.ts';

const TIMEOUT_SECONDS = 45;

/** A quote counts only around a whole word or an option's value, so that an apostrophe is just text. */
const WORD = /(--[\w-]+=)?(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’)(?=\s|$)|\S+|\n/g;

export interface ChatCommand {
  name: string;
  args: string[];
  /** No other line follows it. */
  isWholeMessage: boolean;
}

/** The person's command that a prompt starts with. Nothing in it is expanded. */
export function parseChatCommand(prompt: string): ChatCommand | undefined {
  const opening = /^[\s`!]*(?:(?<=```)\w+\s+)??(?=strut)/i.exec(prompt)?.[0];
  if (opening === undefined) return undefined;
  const rest = prompt.slice(opening.length).trimEnd();
  const line = opening.includes('`') ? rest.replace(/`{1,3}\.?$/, '').trimEnd() : rest;
  const words = [...line.matchAll(WORD)].map(([word, option = '', ...quoted]) => {
    const inside = quoted.find((text) => text !== undefined);
    return inside === undefined ? word : option + inside;
  });
  const args = strutArguments(words);
  const name = args && matchHumanOnlyCommand(args);
  // A loop runs for far longer than a prompt's hook may.
  return args && name && args[0] !== 'loop' ? { name, args, isWholeMessage: !words.includes('\n') } : undefined;
}

/** Runs strut's own command line as the person. It is the program of the terminal, and no shell sees the words. */
export async function runCliAsHuman(args: string[], { cwd, env }: Caller): Promise<{ done: boolean; output: string }> {
  const options = {
    cwd,
    env: { ...env, [CLIENT_ENV.isAgent]: undefined, FORCE_COLOR: undefined },
    seconds: TIMEOUT_SECONDS,
  };
  const result = await runProcess(process.execPath, [programPath('strut'), ...args], options);
  const done = result.exitCode === 0;
  return { done, output: `${result.stdout}${result.stderr}`.trim() || (done ? '' : failureCause(result)) };
}
