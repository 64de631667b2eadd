import { Argument } from 'commander';
import type { AddCommand } from './command.ts';
import { ASK, SCRIPTS } from './completion/scripts.ts';

export const addCompletion: AddCommand = (program, { workspace, print }) => {
  program
    .command('completion')
    .description('print the Tab completion of strut and strut-workflow')
    .addArgument(new Argument('<shell>', 'the shell that is to read it').choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => print(SCRIPTS[shell]));

  program.command(`${ASK} [words...]`, { hidden: true }).action(async (words: string[]) => {
    const { complete } = await import('./completion/candidates.ts');
    for (const line of await complete(program, words, workspace)) print(line);
  });
};
