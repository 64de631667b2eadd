import type { Argument, Command, Option } from 'commander';

/** What the next word of a command line would be read as. */
export interface CompletionPosition {
  command: Command;
  /** The option whose value comes next, or else the next argument. */
  expects?: Option | Argument;
  /** Whether an option may come next. */
  takesOptions: boolean;
}

const optionNamed = ({ options }: Command, flag: string): Option | undefined =>
  options.find(({ long, short }) => flag === long || flag === short);

/** Walks the `words` that are already typed, as commander would parse them. */
export function findCompletionPosition(program: Command, words: readonly string[]): CompletionPosition {
  let command = program;
  let pendingOption: Option | undefined;
  let operands = 0;
  let optionsEnded = false;
  for (const word of words) {
    const sub = command.commands.find((one) => one.name() === word);
    const isOption = word.startsWith('-') && !optionsEnded;
    // bash splits `--for=1h` into three words.
    if (word === '=') continue;
    if (pendingOption && (pendingOption.required || !isOption)) pendingOption = undefined;
    else if (word === '--') optionsEnded = true;
    else if (isOption) {
      const option = optionNamed(command, word);
      pendingOption = option?.required || option?.optional ? option : undefined;
    } else if (sub && !operands) command = sub;
    else if (word !== 'help' || !command.commands.length) operands++;
  }
  const all = command.registeredArguments;
  const argument = all[operands] ?? all.find(({ variadic }) => variadic);
  return { command, expects: pendingOption ?? argument, takesOptions: !optionsEnded && !pendingOption?.required };
}
