import { openPrompts } from '../../engine/accept-prompts.ts';
import { assertHuman, isAgent } from '../../shared/caller.ts';
import { grantNoTest, requestNoTest } from '../../workflow/no-test-agreement.ts';
import { AWAITS_CALL_END } from './accept.ts';
import type { AddCommand } from './command.ts';

export const addNoTestCommand: AddCommand = (program, { workspace, print }) =>
  program
    .command('no-test')
    .description('let a small change go without a spec and a test (an agent has to ask first)')
    .requiredOption('--reason <text...>', 'why, for the commit and the log')
    .action(async ({ reason }: { reason: string[] }) => {
      const { env } = workspace.caller;
      const project = await workspace.currentProject();
      const request = await requestNoTest(project, project.requireCheckout(), reason.join(' '));
      // Anyone may put back the trailer of an agreement, which a squash or an amend can drop.
      if (!request.isAgreed) {
        if (isAgent(env) && openPrompts(workspace).some(({ noTest }) => noTest?.branch === request.branch))
          return print(AWAITS_CALL_END);
        assertHuman(env, 'strut no-test --reason WHY');
      }
      print(await grantNoTest(project, request));
    });
