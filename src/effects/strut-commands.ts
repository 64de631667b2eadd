// Which command lines are a person's alone.
const COMMANDS = ['approve', 'reject', 'waive', 'off', 'on', 'trust', 'uninstall', 'workflow reset'];

const PROGRAM = /(?:^|[\\/])strut(-workflow)?(?:@[\w.^~-]+|\.(?:[cm]?[jt]s|cmd|exe|ps1))?$/i;
const HELP = ['-h', '--help', '-V', '--version'];
/** After one of these, `--help` is only a value. */
const VALUED = ['--reason', '--note', '--to', '--for', '--set', '--'];

/** The words that follow `strut`, whichever of its programs is named and by whatever path. Else undefined. */
export function strutArguments([program = '', ...args]: readonly string[]): string[] | undefined {
  const named = PROGRAM.exec(program);
  if (!named) return undefined;
  const words = args[0] === '--' ? args.slice(1) : args;
  return named[1] ? ['workflow', ...words] : words;
}

export const asksForHelp = (args: readonly string[]): boolean =>
  args.some((arg, at) => HELP.includes(arg) && !args.slice(0, at).some((before) => VALUED.includes(before)));

/** The person's command that these arguments of `strut` give, such as `off`. */
export function matchHumanOnlyCommand(args: readonly string[]): string | undefined {
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const answer = operands[0] === 'loop' && args.find((arg) => /^--(approve|reject)(=|$)/.test(arg));
  if (answer) return `loop ${answer.replace(/=.*/s, '')}`;
  if (operands[0] === 'init' && args.includes('--remove-git-hooks')) return 'init --remove-git-hooks';
  if (operands[0] === 'prune' && !args.includes('--dry-run')) return 'prune';
  return COMMANDS.find((command) => command.split(' ').every((word, at) => operands[at] === word));
}

const SPELLED = `\\bstrut(?:\\.[jt]s)?[-\\s'"\`,[\\]]+(${COMMANDS.join('|').replaceAll(' ', `[\\s'",[\\]]+`)})(?![\\w-]|\\s+(?:-h|--help)\\b)`;

/** Finds a person's command inside text that is no shell line that strut can parse. `lead` must come just before it. */
export function createHumanOnlyCommandFinder(lead = ''): (text: string) => string | undefined {
  const pattern = new RegExp(lead + SPELLED, 'im');
  return (text) => pattern.exec(text)?.[1]?.replace(/\W+/, ' ');
}
