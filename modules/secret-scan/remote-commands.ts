// The command that a program has another machine or a container run.

import type { RunEffect } from '../../src/effects/effect.ts';
import { parseProgramArgs } from '../../src/effects/parse-args.ts';
import { sshCommand } from '../../src/effects/programs/ssh-command.ts';
import { processOf } from '../../src/effects/run-process.ts';
import { shellJoin } from '../../src/shared/text.ts';

const CONTAINER_WITH_VALUE = `-e --env --env-file -u --user -w --workdir --index -v --volume --mount --name --network -p
  --publish --platform --entrypoint -n --namespace -c --container --context`;

function afterOption(args: string[], names: string): string | undefined {
  return parseProgramArgs(args, { withValue: names }).value(names);
}

const afterDashes = (args: string[]) => (args.includes('--') ? args.slice(args.indexOf('--') + 1) : undefined);

function inContainer(args: string[]): string | undefined {
  const at = args.findIndex((arg) => arg === 'exec' || arg === 'run');
  const options = parseProgramArgs(args.slice(at + 1), { withValue: CONTAINER_WITH_VALUE, stopAtOperand: true });
  return at < 0 ? undefined : shellJoin(...options.values('--entrypoint'), ...options.operands.slice(1));
}

function commandInArguments({ name, argv: [, ...args] }: RunEffect): string | undefined {
  switch (name) {
    case 'ssh':
      return sshCommand(args);
    case 'sshpass':
      return args.includes('ssh') ? sshCommand(args.slice(args.indexOf('ssh') + 1)) : undefined;
    case 'docker':
    case 'docker-compose':
    case 'podman':
    case 'podman-compose':
    case 'nerdctl':
      return inContainer(args);
    case 'kubectl':
    case 'oc':
    case 'lxc':
    case 'incus':
    case 'multipass':
      return args.includes('exec') ? shellJoin(...(afterDashes(args) ?? [])) || inContainer(args) : undefined;
    case 'gcloud':
    case 'fly':
    case 'flyctl':
    case 'vagrant':
      return args.includes('ssh') ? (afterOption(args, '--command -C -c') ?? afterDashes(args)?.join(' ')) : undefined;
    case 'heroku':
      return args[0] === 'run'
        ? parseProgramArgs(args.slice(1), { withValue: '-a --app', stopAtOperand: true }).operands.join(' ')
        : undefined;
    default:
      return undefined;
  }
}

/** The command line that this run starts elsewhere, if it starts one. */
export async function remoteCommandOf(run: RunEffect): Promise<string | undefined> {
  const command = commandInArguments(run);
  const readsScript = command !== undefined && /^(?:(?:sudo )?\S*sh(?: -\w+)*)?$/.test(command);
  return readsScript ? processOf(run)?.stdin() : command;
}
