import { builtInGates } from '../../../modules/index.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import { renderReplay } from './replay-text.ts';

export const addReplayCommand: AddCommand = (program, cli) =>
  jsonCommand(program, 'replay', 'show what the guards would have said to a past Claude Code session; runs nothing')
    .argument('<transcript...>', 'a session file in ~/.claude/projects/PROJECT/, or a folder of them')
    .option('--policy <file>', "try this policy in place of the project's .strut.yml")
    .action(async (paths: string[], options: { policy?: string }) => {
      const { replay } = await import('../replay/replay.ts');
      const replayed = await replay(paths, options.policy, cli.workspace.caller, builtInGates);
      cli.report(replayed, renderReplay);
      if (replayed.decisions.deny || replayed.decisions.ask) cli.exitWith(1);
    });
