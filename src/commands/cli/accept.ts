import { openPrompts } from '../../engine/accept-prompts.ts';
import type { Project } from '../../project/project.ts';
import { assertHuman, isAgent } from '../../shared/caller.ts';
import { BadInput } from '../../shared/errors.ts';
import {
  type AcceptanceRequest,
  acceptTests,
  describeWaiting,
  findTestsToAccept,
  testsToAccept,
} from '../../workflow/proof/acceptance.ts';
import { type AddCommand, jsonCommand } from './command.ts';

export const AWAITS_CALL_END = 'If the person allowed this call, strut records it when the call ends.';

/** Whether the hook has put these tests to the person, and so will accept them itself. */
function wasPrompted({ workspace }: Project, { tests }: AcceptanceRequest): boolean {
  const shown = openPrompts(workspace).flatMap(({ toAccept }) => toAccept?.tests ?? []);
  return tests.every(({ test }) => shown.some((it) => it.test === test));
}

export const addAcceptCommand: AddCommand = (program, { workspace, report }) =>
  jsonCommand(program, 'accept [test...]', 'accept tests that the branch breaks (an agent has to ask first)')
    .option('--reason <text...>', 'why, for the commit and the log')
    .action(async (names: string[], { reason }: { reason?: string[] }) => {
      const { env } = workspace.caller;
      const project = await workspace.currentProject();
      if (!names.length) {
        if (reason) throw new BadInput('Name the tests before --reason. `strut accept` alone lists them.');
        const found = await testsToAccept(project);
        return report({ waiting: found.tests.filter(({ accepted }) => !accepted) }, () => describeWaiting(found));
      }
      const request = await findTestsToAccept(project, names, reason?.join(' '));
      if (isAgent(env) && wasPrompted(project, request)) return report({ asked: request.tests }, () => AWAITS_CALL_END);
      assertHuman(env, 'strut accept TEST');
      const message = await acceptTests(project, request);
      report({ accepted: request.tests.map((test) => ({ ...test, accepted: true })) }, () => message);
    });
