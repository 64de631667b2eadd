// The real parsers of both programs, with nothing run.
import type { Command } from 'commander';
import type { AddCommand, CliContext } from '../../src/commands/cli/command.ts';
import { buildProgram } from '../../src/commands/cli/frame/build-program.ts';
import { flattenCommands, fullCommandName } from '../../src/commands/cli/frame/command-tree.ts';
import { loadCommands } from '../../src/commands/cli/load-commands.ts';
import { addWorkflowSubcommands } from '../../src/commands/cli/workflow.ts';
import { Workspace } from '../../src/project/workspace.ts';
import { bareEnv } from './environment.ts';
import { scratchDir } from './scratch.ts';

const home = scratchDir();
export const PROGRAMS: Record<string, AddCommand> = {
  strut: await loadCommands(),
  'strut-workflow': addWorkflowSubcommands,
};

export function programNamed(name: string): Command {
  const cli = { workspace: new Workspace({ cwd: home, env: bareEnv(home) }), terminal: { stdout: {} } } as CliContext;
  return buildProgram(name, '', PROGRAMS[name] as AddCommand, cli);
}

/** The command that a line reaches through the real parser. Nothing is run. */
export async function reachedBy(line: string): Promise<string> {
  const typed = line.replace(/ +(?:#|>|\|).*/, '');
  const [name = '', ...args] = [...typed.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word);
  const program = programNamed(name);
  let reached = '';
  for (const command of flattenCommands(program)) {
    const note = () => {
      reached = fullCommandName(command);
    };
    command.configureOutput({ writeOut: note, writeErr: note });
    if (!command.commands.length) command.action(note);
  }
  await program.parseAsync(args, { from: 'user' }).catch((error) => {
    if (error.exitCode !== 0) throw error;
  });
  return reached;
}
