import { FleetCommands, type FleetOptions } from '../../workflow/claims/fleet/commands.ts';
import { runLeaseRenewer } from '../../workflow/claims/fleet/lease-renewer.ts';
import { type AddCommand, jsonCommand } from './command.ts';
import { renderClaim, renderHeartbeat, renderMetrics, renderRelease, renderStatus } from './fleet-text.ts';

const LIST_OPTION = ['--list <path>', "the task's list, from the project root; defaults to the branch's"] as const;

export const addFleetCommand: AddCommand = (program, { workspace, report, exitWith }) => {
  const fleet = program.command('fleet').description('share claims between machines, through an S3 bucket');
  const open = async (options: FleetOptions) => FleetCommands.open(await workspace.currentProject(), options);
  const command = (usage: string, description: string) =>
    jsonCommand(fleet, usage, description)
      .option('--project <name>', "the project's name in the bucket; defaults to its remote's URL")
      .option('--session <id>', 'which session on this machine is asking');
  const claimAction = (method: 'claim' | 'claimFeature') => async (name: string, options: FleetOptions) => {
    const claim = await (await open(options))[method](name);
    report(claim, renderClaim);
    if (!claim.granted) exitWith(1);
  };

  command('claim <task>', 'take the lease on a task; if another holds it, name them and exit 1')
    .option(...LIST_OPTION)
    .action(claimAction('claim'));

  command('spec-claim <feature>', "take the lease on writing a feature's spec").action(claimAction('claimFeature'));

  command('release <task>', 'give up a task or a feature')
    .option(...LIST_OPTION)
    .option('--done', 'it is finished, so do not hand it out again')
    .option('--force', 'release it whoever holds it (human-only)')
    .action(async (name: string, options) => report(await (await open(options)).release(name), renderRelease));

  command('heartbeat [task]', "renew this session's leases; if it has lost any, name them and exit 1")
    .option(...LIST_OPTION)
    .action(async (name: string | undefined, options) => {
      const outcome = await (await open(options)).heartbeat(name);
      report(outcome, renderHeartbeat);
      if (outcome.lost.length) exitWith(1);
    });

  command('status', 'show who holds what').action(async (options) =>
    report(await (await open(options)).status(), renderStatus),
  );

  command('metrics', 'show contention, completion time and activity per instance').action(async (options) =>
    report(await (await open(options)).metrics(), renderMetrics),
  );

  // strut starts this in the background, to renew the leases of one client tab.
  fleet
    .command('keep <tab>', { hidden: true })
    .action(async (tab: string) => runLeaseRenewer(await workspace.currentProject(), tab));
};
