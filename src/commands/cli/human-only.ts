// The commands that an agent may not run. When a person types one in the chat, the prompt hook runs this same program.
import { Option } from 'commander';
import { builtInGates } from '../../../modules/index.ts';
import { assertHuman } from '../../shared/caller.ts';
import { approveStep, rejectStep } from '../../workflow/approvals.ts';
import { turnOff, turnOn, waive } from '../overrides/overrides.ts';
import { trustProject } from '../overrides/trust.ts';
import type { AddCommand } from './command.ts';

/** These options are variadic, so that a reason or a note needs no quotes. */
type Words = string[];

export const addHumanOnlyCommands: AddCommand = (program, { workspace, print }) => {
  const command = (usage: string, description: string) =>
    program
      .command(usage)
      .description(`${description} (human-only)`)
      .hook('preAction', (invoked) => assertHuman(workspace.caller.env, `strut ${invoked.name()}`));

  command('approve', 'approve the files that the current step is waiting for')
    .option('--note <text...>', 'a remark for the agent and the log')
    .option('--set <modifier...>', 'override a modifier, as in trust or decompose=false')
    .action(async ({ note, set }: { note?: Words; set?: Words }) =>
      print(await approveStep(await workspace.currentProject(), { note: note?.join(' '), set })),
    );

  command('reject', 'send the current step back')
    .requiredOption('--reason <text...>', 'what must change')
    .option('--to <step>', 'an earlier step to reopen')
    .action(async ({ reason, to }: { reason: Words; to?: string }) =>
      print(await rejectStep(await workspace.currentProject(), { reason: reason.join(' '), to })),
    );

  command('waive [gate]', 'let calls bypass a gate in this repository; by default, those that just refused one')
    .option('--for <time>', 'such as 30m, 2h or 1d')
    .addOption(new Option('--branch', 'on the current branch, with no time limit').conflicts('for'))
    .option('--reason <text...>', 'why, for the log')
    .action(async (gate: string | undefined, options: { reason?: Words; for?: string; branch?: boolean }) => {
      const request = { ...options, gate, reason: options.reason?.join(' ') };
      print(await waive(await workspace.currentProject(), request, builtInGates));
    });

  command('off', 'switch off every gate but the guards in this repository')
    .option('--all', 'switch off everything, everywhere')
    .action(async ({ all = false }: { all?: boolean }) => print(await turnOff(await workspace.currentProject(), all)));

  command('on', 'undo `off` and end all waivers').action(async () =>
    print(await turnOn(await workspace.currentProject())),
  );

  command('trust', "apply this project's current policy and modules in full").action(async () => {
    const project = await workspace.currentProject();
    print(await trustProject(project));
    if ((project.policy.gates.format?.mode ?? 'off') === 'off') return;
    await (await import('../install/install.ts')).registerFormatHook(workspace.caller.env);
  });
};
