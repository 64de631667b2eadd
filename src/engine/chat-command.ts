import { matchHumanOnlyCommand, strutArguments } from '../effects/strut-commands.ts';

/** A quote counts only around a whole word or an option's value, so that an apostrophe is just text. */
const WORD = /(--[\w-]+=)?(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’)(?=\s|$)|\S+|\n/g;

export interface ChatCommand {
  name: string;
  args: string[];
  /** No other line follows it. */
  isWholeMessage: boolean;
}

/** The human-only command that a prompt starts with. No shell expansion is done. */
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
