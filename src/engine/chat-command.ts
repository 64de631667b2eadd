import { matchHumanOnlyCommand, strutArguments } from '../effects/strut-commands.ts';

/** A quote counts only around a whole word or an option's value, so that an apostrophe is just text. */
const WORD = /(--[\w-]+=)?(?:"([^"]*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’)(?=\s|$)|\S+|\n/g;

/** An editor's extension puts these before what the person typed. */
const EDITOR_NOTES = /^(?:\s*<(ide_\w+)>[\s\S]*?<\/\1>)+/;

/** The words after `--reason` or `--note`, up to any option that ends the message. */
const FREE_TEXT = /^(.*?)\s(--reason|--note)\s+(\S[\s\S]*?)((?:\s+--(?:(?:to|for|set)[ =]\S+|branch))*)$/;

export interface ChatCommand {
  name: string;
  args: string[];
  /** No other line follows it. */
  isWholeMessage: boolean;
}

const splitWords = (line: string): string[] =>
  [...line.matchAll(WORD)].map(([word, option = '', ...quoted]) => {
    const inside = quoted.find((text) => text !== undefined);
    return inside === undefined ? word : option + inside;
  });

/** Whether a text that opens with a quote is to be read as a shell would. Other commands may have operands after it. */
function isQuotedValue(head: string, text: string): boolean {
  if (!/^["'“‘]/.test(text)) return false;
  const [, next] = splitWords(text);
  return next === undefined || next.startsWith('--') || !/^\S+\s+(approve|reject)\b/.test(head);
}

/** The human-only command that a prompt starts with. No shell expansion is done. */
export function parseChatCommand(sent: string): ChatCommand | undefined {
  const prompt = sent.replace(EDITOR_NOTES, '');
  const opening = /^[\s`!]*(?:(?<=```)\w+\s+)??(?=strut)/i.exec(prompt)?.[0];
  if (opening === undefined) return undefined;
  const rest = prompt.slice(opening.length).trimEnd();
  const line = opening.includes('`') ? rest.replace(/`{1,3}\.?$/, '').trimEnd() : rest;
  // The person's words stay as typed, with their quotes, dashes and line breaks.
  const [, head, option, text = '', tail = ''] = FREE_TEXT.exec(line) ?? [];
  const isFreeText = head && !isQuotedValue(head, text);
  const words = isFreeText ? [...splitWords(head), `${option}=${text}`, ...splitWords(tail)] : splitWords(line);
  const args = strutArguments(words);
  const name = args && matchHumanOnlyCommand(args);
  // Only a rejection may run over several lines: any other command could be the first line of something pasted.
  const isWholeMessage = !words.includes('\n') && (name === 'reject' || !isFreeText || !text.includes('\n'));
  // A loop runs for far longer than a prompt's hook may, and `session` is for the hooks module alone.
  return args && name && args[0] !== 'loop' && name !== 'session' ? { name, args, isWholeMessage } : undefined;
}
