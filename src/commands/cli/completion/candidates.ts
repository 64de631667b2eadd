// What may be typed next, read from the commander program itself.
import { type Argument, type Command, Option } from 'commander';
import type { Workspace } from '../../../project/workspace.ts';
import { shellQuote, terminalSafe } from '../../../shared/text.ts';
import { commandKey } from '../frame/command-tree.ts';
import { type CompletionPosition, findCompletionPosition } from './position.ts';
import { COMPLETE_FILES_MARKER } from './scripts.ts';
import { type CompletionCandidate, findCandidateSource } from './values.ts';

const NAMES_A_FILE = /<[\w-]*(?:path|file|dir|folder|spec|transcript)s?>$/;
const MAX_ABOUT = 80;

/** `waive <gate>`, `reject --to <step>` */
function slotName(command: Command, slot: Option | Argument): string {
  const name = slot instanceof Option ? `${slot.long} <${/[<[]([\w-]+)/.exec(slot.flags)?.[1]}>` : `<${slot.name()}>`;
  return `${commandKey(command)} ${name}`;
}

async function candidatesAt(
  { command, expects: slot, takesOptions }: CompletionPosition,
  typed: string,
  workspace: Workspace,
): Promise<CompletionCandidate[] | typeof COMPLETE_FILES_MARKER> {
  const help = command.createHelp();
  const subcommands = help.visibleCommands(command).map((sub): CompletionCandidate => [sub.name(), sub.description()]);
  const options = help
    .visibleOptions(command)
    .map((one): CompletionCandidate => [one.long ?? one.flags, one.description]);
  if (takesOptions && typed.startsWith('-')) return options;
  if (!slot) return subcommands.length ? subcommands : options;
  if (slot.argChoices) return slot.argChoices.map((choice) => [choice]);

  const name = slotName(command, slot);
  if (NAMES_A_FILE.test(name)) return COMPLETE_FILES_MARKER;
  return (await findCandidateSource(name)?.(await workspace.currentProject())) ?? [];
}

/** The answer to a shell. The last of `words` is the one being typed, and may be empty. */
export async function listCompletions(program: Command, words: string[], workspace: Workspace): Promise<string[]> {
  const last = words.at(-1) ?? '';
  // bash gives the `=` of `--gate=` as a word, and the others give it inside one.
  const [, lead = '', flag, typed = ''] = /^(?:=|((--[\w-]+)=))?(.*)$/s.exec(last) ?? [];
  const position = findCompletionPosition(program, [...words.slice(0, -1), ...(flag ? [flag] : [])]);
  const found = await candidatesAt(position, typed, workspace);
  if (found === COMPLETE_FILES_MARKER) return [COMPLETE_FILES_MARKER];
  // A name from the project's files goes onto the command line unquoted.
  return found
    .filter(([word]) => word.startsWith(typed) && shellQuote(word) === word)
    .map(([word, about]) => `${lead}${word}${about ? `\t${terminalSafe(about).trim().slice(0, MAX_ABOUT)}` : ''}`);
}
