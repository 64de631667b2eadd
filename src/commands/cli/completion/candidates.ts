// Tab completion. The commands and options come from the commander program itself, so they cannot go out of date.
import { type Argument, type Command, Option } from 'commander';
import type { Workspace } from '../../../project/workspace.ts';
import { shellQuote, terminalSafe } from '../../../shared/text.ts';
import { commandKey } from '../frame/command-tree.ts';
import { type CompletionPosition, findCompletionPosition } from './position.ts';
import { COMPLETE_FILES_MARKER } from './scripts.ts';
import { type Candidate, findCandidateSource } from './values.ts';

const FILE_SLOT = /<[\w-]*(?:path|file|dir|folder|spec|transcript)s?>$/;
const MAX_DESCRIPTION = 80;

/** A slot is an argument, or an option's value. It is named as in `waive <gate>` or `reject --to <step>`. */
function slotName(command: Command, slot: Option | Argument): string {
  const name = slot instanceof Option ? `${slot.long} <${/[<[]([\w-]+)/.exec(slot.flags)?.[1]}>` : `<${slot.name()}>`;
  return `${commandKey(command)} ${name}`;
}

async function candidatesAt(position: CompletionPosition, typed: string, workspace: Workspace) {
  const { command, expects: slot, takesOptions } = position;
  const help = command.createHelp();
  const subcommands = help.visibleCommands(command).map((sub): Candidate => [sub.name(), sub.description()]);
  const options = help.visibleOptions(command).map((it): Candidate => [it.long ?? it.flags, it.description]);
  if (takesOptions && typed.startsWith('-')) return options;
  if (!slot) return subcommands.length ? subcommands : options;
  if (slot.argChoices) return slot.argChoices.map((choice): Candidate => [choice]);

  const name = slotName(command, slot);
  if (FILE_SLOT.test(name)) return COMPLETE_FILES_MARKER;
  return (await findCandidateSource(name)?.(await workspace.currentProject())) ?? [];
}

/** The lines that the shell's completion script reads. The last of `words` is the one being typed, and may be empty. */
export async function listCompletions(program: Command, words: string[], workspace: Workspace): Promise<string[]> {
  const last = words.at(-1) ?? '';
  // bash gives the `=` of `--gate=` as a word, and the others give it inside one.
  const [, prefix = '', flag, typed = ''] = /^(?:=|((--[\w-]+)=))?(.*)$/s.exec(last) ?? [];
  const position = findCompletionPosition(program, [...words.slice(0, -1), ...(flag ? [flag] : [])]);
  const found = await candidatesAt(position, typed, workspace);
  if (found === COMPLETE_FILES_MARKER) return [COMPLETE_FILES_MARKER];
  // The shell inserts a candidate unquoted, and some come from the project's files, so only plain words are offered.
  const offered = found.filter(([word]) => word.startsWith(typed) && shellQuote(word) === word);
  const describe = (about?: string) => (about ? `\t${terminalSafe(about).trim().slice(0, MAX_DESCRIPTION)}` : '');
  return offered.map(([word, about]) => prefix + word + describe(about));
}
