import type { Command, Help } from 'commander';

/** The sections of `strut --help` and their commands, in the order in which a newcomer needs them. */
const GROUPS: Record<string, string> = {
  'Set up:': 'install init doctor selftest completion prune uninstall',
  'See what is refused, and why:': 'status explain log stats report replay',
  'Do the work:': 'branch spec tasks verify prove restore undo',
  'Run a workflow:': 'workflow loop',
  'Approve and override (human-only):': 'approve reject accept no-test waive off on trust',
  'For a team:': 'ci git-hook module fleet',
  'Help:': 'help',
};

const ORDER = Object.values(GROUPS).join(' ').split(' ');

/** Sorts the commands of `strut --help` into sections. Call it once every command is added. */
export function groupCommands(program: Command): void {
  const help = program.createHelp();
  const visible = help.visibleCommands(program).sort((a, b) => ORDER.indexOf(a.name()) - ORDER.indexOf(b.name()));
  for (const command of visible) {
    const [heading] = Object.entries(GROUPS).find(([, names]) => names.split(' ').includes(command.name())) ?? [];
    if (heading) command.helpGroup(heading);
  }
  const { groupItems } = help;
  program.configureHelp({
    ...program.configureHelp(),
    visibleCommands: () => visible,
    subcommandTerm: (command) => command.name(),
    // commander would order the groups by when their commands were added.
    groupItems: ((_, shown, groupOf) => groupItems(shown, shown, groupOf)) satisfies Help['groupItems'],
  });
}
