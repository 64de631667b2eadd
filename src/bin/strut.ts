import { loadCommands } from '../commands/cli/load-commands.ts';
import { main } from '../commands/cli/main.ts';

void loadCommands(process.argv[2]).then((addCommands) =>
  main('strut', 'Holds Claude Code to spec → test → code → review → PR.', addCommands),
);
