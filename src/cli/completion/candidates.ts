// What may be typed next, read from the commander program itself.
import { type Argument, type Command, Option } from 'commander';
import { inert, shellWord } from '../../base/text.ts';
import type { Workspace } from '../../project/workspace.ts';
import { keyOf } from '../frame/tree.ts';
import { type Position, positionAfter } from './position.ts';
import { FILES } from './scripts.ts';
import { type Candidate, sourceFor } from './values.ts';

const NAMES_A_FILE = /<[\w-]*(?:path|file|dir|folder|spec|transcript)s?>$/;
const MAX_ABOUT = 80;

/** `waive <gate>`, `reject --to <step>` */
function slotName(command: Command, slot: Option | Argument): string {
  const name = slot instanceof Option ? `${slot.long} <${/[<[]([\w-]+)/.exec(slot.flags)?.[1]}>` : `<${slot.name()}>`;
  return `${keyOf(command)} ${name}`;
}

async function candidatesAt(
  { command, slot, takesOptions }: Position,
  typed: string,
  workspace: Workspace,
): Promise<Candidate[] | typeof FILES> {
  const help = command.createHelp();
  const subcommands = help.visibleCommands(command).map((sub): Candidate => [sub.name(), sub.description()]);
  const options = help.visibleOptions(command).map((one): Candidate => [one.long ?? one.flags, one.description]);
  if (takesOptions && typed.startsWith('-')) return options;
  if (!slot) return subcommands.length ? subcommands : options;
  if (slot.argChoices) return slot.argChoices.map((choice) => [choice]);

  const name = slotName(command, slot);
  if (NAMES_A_FILE.test(name)) return FILES;
  return (await sourceFor(name)?.(await workspace.here())) ?? [];
}

/** The answer to a shell. The last of `words` is the one being typed, and may be empty. */
export async function complete(program: Command, words: string[], workspace: Workspace): Promise<string[]> {
  const last = words.at(-1) ?? '';
  // bash gives the `=` of `--gate=` as a word, and the others give it inside one.
  const [, lead = '', flag, typed = ''] = /^(?:=|((--[\w-]+)=))?(.*)$/s.exec(last) ?? [];
  const position = positionAfter(program, [...words.slice(0, -1), ...(flag ? [flag] : [])]);
  const found = await candidatesAt(position, typed, workspace);
  if (found === FILES) return [FILES];
  // A name from the project's files goes onto the command line unquoted.
  return found
    .filter(([word]) => word.startsWith(typed) && shellWord(word) === word)
    .map(([word, about]) => `${lead}${word}${about ? `\t${inert(about).trim().slice(0, MAX_ABOUT)}` : ''}`);
}
