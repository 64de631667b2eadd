import type { AddCommand } from './command.ts';

interface Options {
  policy?: string;
  json?: boolean;
}

export const addReplayCommand: AddCommand = (program, cli) => {
  program
    .command('replay')
    .description('show what the guards would have said to a past Claude Code session; runs nothing')
    .argument('<transcript...>', 'a session file in ~/.claude/projects/PROJECT/, or a folder of them')
    .option('--policy <file>', "try this policy in place of the project's .strut.yml")
    .option('--json', 'print JSON')
    .action(async (paths: string[], options: Options) => {
      const [{ builtInGates }, { replay }, { renderReplay }] = await Promise.all([
        import('../../../modules/index.ts'),
        import('../replay/replay.ts'),
        import('./replay-text.ts'),
      ]);
      const replayed = await replay(paths, options.policy, cli.workspace.caller, builtInGates);
      cli.report(options, replayed, renderReplay);
      if (replayed.decisions.deny || replayed.decisions.ask) cli.exitWith(1);
    });
};
