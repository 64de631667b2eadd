import { main } from './cli/main.ts';
import { strutCommands } from './cli/program.ts';

void strutCommands(process.argv[2]).then((addCommands) =>
  main('strut', 'Holds Claude Code to spec → test → code → review → PR.', addCommands),
);
