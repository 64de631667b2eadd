import { assertHuman } from '../../shared/caller.ts';
import { serveRequest } from '../session/channel.ts';
import { createRequestHandlers } from '../session/requests.ts';
import type { AddCommand } from './command.ts';

export const addSessionCommand: AddCommand = (program, { workspace, terminal }) =>
  program
    .command('session', { hidden: true })
    .description("answer strut's hooks module in Claude Code (human-only)")
    .action(async () => {
      assertHuman(workspace.caller.env, 'strut session');
      const interrupt = terminal.catchInterrupt();
      await serveRequest(
        terminal.inputLines(),
        (line) => terminal.stdout.write(line),
        (client, gone) => createRequestHandlers(workspace, client, AbortSignal.any([interrupt, gone])),
      );
    });
