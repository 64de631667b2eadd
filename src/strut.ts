import { main } from './cli/main.ts';
import { addStrutCommands } from './cli/program.ts';

void main('strut', 'Holds Claude Code to spec → test → code → review → PR.', addStrutCommands);
