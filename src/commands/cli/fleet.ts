import { FleetCommands, type FleetOptions } from '../../workflow/claims/fleet/commands.ts';
import { runLeaseRenewer } from '../../workflow/claims/fleet/lease-renewer.ts';
import type { AddCommand } from './command.ts';
import {
  renderFleetClaim,
  renderFleetHeartbeat,
  renderFleetMetrics,
  renderFleetRelease,
  renderFleetStatus,
} from './fleet-text.ts';

type Options = FleetOptions & { json?: boolean };

const LIST = ['--list <path>', "the task's list, from the project root; defaults to the branch's"] as const;

export const addFleetCommand: AddCommand = (program, { workspace, report, exitWith }) => {
  const fleet = program.command('fleet').description('share claims between machines, through an S3 bucket');
  const open = async (options: Options) => FleetCommands.open(await workspace.currentProject(), options);
  const add = (usage: string, description: string) =>
    fleet
      .command(usage)
      .description(description)
      .option('--project <name>', "the project's name in the bucket; defaults to its remote's URL")
      .option('--session <id>', 'who on this machine is asking')
      .option('--json', 'print JSON');
  const claiming = (method: 'claim' | 'claimFeature') => async (name: string, options: Options) => {
    const claim = await (await open(options))[method](name);
    report(options, claim, renderFleetClaim);
    if (!claim.granted) exitWith(1);
  };

  add('claim <task>', 'take the lease on a task; exit 1 names its holder')
    .option(...LIST)
    .action(claiming('claim'));

  add('spec-claim <feature>', "take the lease on writing a feature's spec").action(claiming('claimFeature'));

  add('release <task>', 'give up a task or a feature')
    .option(...LIST)
    .option('--done', 'it is finished, so do not hand it out again')
    .option('--force', 'whoever holds it; for a person only')
    .action(async (name: string, options: Options) =>
      report(options, await (await open(options)).release(name), renderFleetRelease),
    );

  add('heartbeat [task]', "renew this session's leases; exit 1 names those that it lost")
    .option(...LIST)
    .action(async (name: string | undefined, options: Options) => {
      const outcome = await (await open(options)).heartbeat(name);
      report(options, outcome, renderFleetHeartbeat);
      if (outcome.lost.length) exitWith(1);
    });

  add('status', 'who holds what').action(async (options: Options) =>
    report(options, await (await open(options)).status(), renderFleetStatus),
  );

  add('metrics', 'contention, completion time and activity per instance').action(async (options: Options) =>
    report(options, await (await open(options)).metrics(), renderFleetMetrics),
  );

  fleet
    .command('keep <tab>', { hidden: true })
    .action(async (tab: string) => runLeaseRenewer(await workspace.currentProject(), tab));
};
