import { Argument } from 'commander';
import type { AddCommand } from './command.ts';
import { COMPLETE_COMMAND, COMPLETION_SCRIPTS } from './completion/scripts.ts';

export const addCompletionCommand: AddCommand = (program, { workspace, print }) => {
  program
    .command('completion')
    .description('print a script for Tab completion of strut and strut-workflow')
    .addArgument(new Argument('<shell>', 'the shell that the script is for').choices(Object.keys(COMPLETION_SCRIPTS)))
    .action((shell: keyof typeof COMPLETION_SCRIPTS) => print(COMPLETION_SCRIPTS[shell]));

  program.command(`${COMPLETE_COMMAND} [words...]`, { hidden: true }).action(async (words: string[]) => {
    const { listCompletions } = await import('./completion/candidates.ts');
    for (const line of await listCompletions(program, words, workspace)) print(line);
  });
};
